#include "batch/outputs.h"

#include "base/text.h"
#include "batch/records.h"
#include "graph/path_template.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static bool names_variants(const batch_options *o, const char *folder)
{
    return name_has_variant_field(folder, &o->chain->sweep, outputs_first_series(o));
}

const char *outputs_folder(const batch_options *o, variant v, arena *memory)
{
    return name_fill_variant(o->output_folder, &o->chain->sweep, v, memory);
}

path_text outputs_root(const batch_options *o)
{
    path_text root;
    snprintf(root.text, sizeof root.text, "%s", o->output_folder);
    while (names_variants(o, root.text))
        root = path_folder(root.text);
    return root;
}

static const char *slash_after(const char *folder)
{
    return !*folder || strchr(folder, '\0')[-1] == '/' ? "" : "/";
}

static void find_root(batch_outputs *outputs)
{
    const char *folder = outputs->options->output_folder;
    const path_text root = outputs_root(outputs->options);
    const bool is_spelled_out =
        strcmp(root.text, ".") != 0 || strcmp(folder, ".") == 0 || strncmp(folder, "./", 2) == 0;
    if (is_spelled_out)
        text_append(outputs->root.text, sizeof outputs->root.text, "%s%s", root.text,
                    slash_after(root.text));
}

static bool leaves_folder(const char *path)
{
    if (*path == '/')
        return true;
    for (size_t length; (length = path_next_part(&path)); path += length)
        if (length == 2 && strncmp(path, "..", 2) == 0)
            return true;
    return false;
}

static bool check_save(const batch_options *o, const file_output *save, error *err)
{
    const char *path = save->saved;
    if (!o->output_folder)
        return fail(err, IMF_ERR_USAGE, "save to=%s: a batch saves under -o, so give that", path);
    if (leaves_folder(path))
        return fail(
            err, IMF_ERR_USAGE,
            "save to=%s: a batch saves under -o, so the path cannot start with / or hold ..", path);
    if (path_template_names_file(path))
        return true;
    if (!save->is_table)
        return fail(err, IMF_ERR_USAGE,
                    "save to=%s: every input would write this image; put {name} in the path", path);
    if (path_is_template(path))
        return fail(err, IMF_ERR_USAGE,
                    "save to=%s: one table for the whole batch has no {dir}; add {name} for a "
                    "table for each input",
                    path);
    return true;
}

/* Each shard has a saved table of its own: cells.csv becomes cells-3-of-8.csv. */
static bool name_saved_table(batch_outputs *outputs, batch_output *table, error *err)
{
    const batch_options *o = outputs->options;
    const path_text name = path_tidy(table->file.saved);
    const char *extension = strrchr(name.text, '.');
    char shard[32] = "";
    if (o->shard_count)
        snprintf(shard, sizeof shard, "-%d-of-%d", o->shard_index, o->shard_count);
    table->path = arena_printf(&outputs->memory, "%s%.*s%s%s", outputs->root.text,
                               (int)(extension - name.text), name.text, shard, extension);
    if (!table->path)
        return fail_memory(err);
    snprintf(table->field, sizeof table->field, FIELD_STEP_TABLE "%d", table->file.step + 1);
    return true;
}

static bool is_terminal(const char *path)
{
    struct stat status;
    if (path_is_dash(path))
        return isatty(STDOUT_FILENO);
    if (stat(path, &status) != 0 || !S_ISCHR(status.st_mode))
        return false;
    const int fd = open(path, O_WRONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return false;
    const bool found = isatty(fd);
    close(fd);
    return found;
}

static void add_named_table(batch_outputs *outputs)
{
    const batch_options *o = outputs->options;
    batch_output *table = &outputs->items[outputs->count++];
    table->file = (file_output){
        .step = o->chain->table_step, .is_table = true, .for_terminal = is_terminal(o->table)};
    table->path = o->table;
    snprintf(table->field, sizeof table->field, "%s",
             table->file.for_terminal ? FIELD_SHOWN_TABLE : FIELD_TABLE);
}

static bool add_output(batch_outputs *outputs, const file_output *file, error *err)
{
    const batch_options *o = outputs->options;
    batch_output *output = &outputs->items[outputs->count++];
    output->file = *file;
    if (file->saved && !check_save(o, file, err))
        return false;
    if (file->saved && !path_template_names_file(file->saved))
        return name_saved_table(outputs, output, err);
    output->files_per_input = file->is_table ? 1 : o->chain->sweep.count;
    outputs->files_per_input += output->files_per_input;
    return true;
}

bool outputs_list(batch_outputs *outputs, const batch_options *o, error *err)
{
    *outputs = (batch_outputs){.options = o};
    if (o->output_folder)
        find_root(outputs);
    const bool has_own = o->output_folder && !chain_ends_in_save(o->chain);
    const bool own_is_table = o->write.format == FORMAT_CSV;
    file_output files[MAX_FILE_OUTPUTS];
    const int count =
        file_outputs_list(o->chain, has_own && !own_is_table, has_own && own_is_table, files);

    outputs->items = arena_alloc(&outputs->memory, (size_t)count + 1, sizeof *outputs->items);
    if (!outputs->items)
        return fail_memory(err);
    for (int i = 0; i < count; i++)
        if (!add_output(outputs, &files[i], err))
            return false;
    if (o->table)
        add_named_table(outputs);
    return true;
}

void outputs_free(batch_outputs *outputs)
{
    arena_free(&outputs->memory);
}

bool output_has_input_format(const batch_outputs *outputs, const batch_output *output)
{
    if (output->file.is_table)
        return false;
    if (output->file.saved)
        return path_template_keeps_extension(output->file.saved);
    return outputs->options->write.format == FORMAT_NONE;
}

/* Returns the format whose extension is to replace that of `name`, or FORMAT_NONE to keep it. */
static file_format new_format(const batch_outputs *outputs, const batch_output *output,
                              const char *name)
{
    if (!output_has_input_format(outputs, output))
        return output->file.saved ? FORMAT_NONE : outputs->options->write.format;
    if (format_from_path(name) == FORMAT_JPEG)
        return output->lossless_format;
    /* What we write is no longer an instrument's file, so a.lsm becomes a.tif. */
    if (format_from_path(name) == FORMAT_NONE)
        return format_from_input_path(name);
    return FORMAT_NONE;
}

static const char *with_extension(const char *name, file_format format, arena *memory)
{
    if (format == FORMAT_NONE)
        return name;
    const char *end = has_image_extension(name) ? strrchr(name, '.') : strchr(name, '\0');
    return arena_printf(memory, "%.*s.%s", (int)(end - name), name, format_extension(format));
}

/* Returns a saved file's path within the output folder. It goes where the input is mirrored, so
 * {dir} means that very place. */
static const char *saved_name(const char *pattern, const char *name, arena *memory, error *err)
{
    const char *leaf = path_leaf(name);
    const char *here = arena_printf(memory, "./%s", leaf);
    if (!here) {
        (void)fail_memory(err);
        return NULL;
    }
    const char *filled = path_template_fill(pattern, here, memory, err);
    if (!filled)
        return NULL;
    if (leaves_folder(filled)) {
        error_set(err, IMF_ERR_WRITE, "%s: it would be outside the output folder", filled);
        return NULL;
    }
    const char *saved =
        arena_printf(memory, "%.*s%s", (int)(leaf - name), name, path_tidy(filled).text);
    if (!saved)
        (void)fail_memory(err);
    return saved;
}

/* A table holds the rows of every variant, so only an image is named after one. */
static bool make_name(const batch_outputs *outputs, const batch_output *output, const char *name,
                      variant v, path_text *path, arena *memory, error *err)
{
    const batch_options *o = outputs->options;
    const sweep *swept = &o->chain->sweep;
    const char *saved = output->file.saved;
    const bool is_image = !output->file.is_table;
    if (saved) {
        const char *pattern = is_image ? name_fill_variant(saved, swept, v, memory) : saved;
        if (!pattern)
            return fail_memory(err);
        name = saved_name(pattern, name, memory, err);
        if (!name)
            return false;
    }
    name = with_extension(name, new_format(outputs, output, name), memory);

    const char *folder = outputs->root.text;
    if (name && is_image) {
        const char *fields = arena_printf(memory, "%s/%s", o->output_folder, saved ? saved : "");
        name = fields ? name_add_variant(name, fields, swept, v, memory) : NULL;
        folder = outputs_folder(o, v, memory);
    }
    if (!name || !folder)
        return fail_memory(err);
    if (snprintf(path->text, sizeof path->text, "%s%s%s", folder, slash_after(folder), name) >=
        PATH_MAX)
        return fail(err, IMF_ERR_WRITE, "%.200s...: the path is too long", path->text);
    return true;
}

bool outputs_name(const batch_outputs *outputs, const batch_output *output, const char *name,
                  variant v, path_text *path, error *err)
{
    arena memory = {0};
    const bool ok = make_name(outputs, output, name, v, path, &memory, err);
    arena_free(&memory);
    return ok;
}
