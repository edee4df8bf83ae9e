#include "cli/destinations.h"

#include "base/paths.h"
#include "graph/path_template.h"

#include <stdlib.h>
#include <string.h>

static bool choose_by_out(destinations *to, options *o, const char *out, error *err)
{
    if (o->write.format == FORMAT_NONE)
        o->write.format = format_from_path(out);
    if (o->write.format == FORMAT_NONE && path_is_dash(out))
        return fail(err, IMF_ERR_USAGE, "standard output needs --format png, jpeg, tiff or csv");
    if (o->write.format == FORMAT_NONE)
        return fail(err, IMF_ERR_USAGE,
                    "%s: cannot tell the format to write; end the name in .png, .jpg, .tif or "
                    ".csv, or give --format",
                    out);
    if (o->write.format == FORMAT_CSV && o->table)
        return fail(err, IMF_ERR_USAGE,
                    "%s already gets the table; leave out --table, or name an image as OUT", out);
    if (o->write.format == FORMAT_CSV)
        to->table = out;
    else
        to->image = out;

    const bool is_one_image =
        !to->invocation->chain->sweep.param && o->image.read.series != SERIES_ALL;
    if (to->image && path_is_dash(out) && !is_one_image)
        return fail(err, IMF_ERR_USAGE,
                    "%s makes several images, which cannot go to standard output",
                    o->image.read.series == SERIES_ALL ? "--series all" : "a sweep");
    return true;
}

static bool choose_own_outputs(destinations *to, invocation *inv, error *err)
{
    to->table = inv->options.table;
    if (inv->chain->file_count > 1) {
        const char *out = inv->chain->files[1];
        if (!invocation_check_output_name(inv, out, err))
            return false;
        return choose_by_out(to, &inv->options, out, err);
    }
    if (chain_ends_in_save(inv->chain) || to->table)
        return true;
    if (inv->chain->table_step < 0)
        return invocation_fail_usage(inv, "name an output", err);
    to->table = "-";
    return true;
}

/* Spells a folder so that its last part is its name, which templates take. */
static path_text named_folder(const char *path)
{
    const path_text tidy = path_tidy(path);
    const bool has_name = *tidy.text && strcmp(path_leaf(tidy.text), "..") != 0;
    path_text real;
    return has_name || !realpath(path, real.text) ? tidy : real;
}

bool destinations_choose(destinations *to, invocation *inv, error *err)
{
    *to = (destinations){.invocation = inv, .input = inv->chain->files[0]};
    if (inv->options.sequence)
        to->input = arena_strdup(&to->memory, named_folder(to->input).text);
    if (!to->input)
        return fail_memory(err);
    if (!choose_own_outputs(to, inv, err))
        return false;
    if (to->table && !chain_require_table(inv->chain, err))
        return fail_within(err, "%s", to->table);

    to->output_count =
        file_outputs_list(inv->chain, to->image != NULL, to->table != NULL, to->outputs);
    for (int i = 0; i < to->output_count; i++) {
        const file_output *output = &to->outputs[i];
        if (!output->is_table)
            continue;
        to->paths[i] = output->saved
                           ? path_template_fill(output->saved, to->input, &to->memory, err)
                           : to->table;
        if (!to->paths[i])
            return false;
    }
    return true;
}

/* A template that cannot be filled in fails when the run opens it. */
static bool is_path_of(destinations *to, const char *pattern, const char *path)
{
    error ignored;
    return pattern &&
           paths_coincide(path, path_template_fill(pattern, to->input, &to->memory, &ignored));
}

static bool is_read(destinations *to, const char *path)
{
    const invocation *inv = to->invocation;
    if (path_is_dash(path))
        return false;
    const char *read;
    for (int n = 0; (read = chain_named_file(inv->chain, n).path); n++)
        if (is_path_of(to, read, path))
            return true;
    for (int32_t i = 0; i < to->input_part_count; i++)
        if (paths_coincide(path, to->input_parts[i]))
            return true;
    return paths_coincide(path, to->input) || paths_coincide(path, inv->chain->file) ||
           is_path_of(to, inv->options.image.roi, path);
}

static bool check_alone(const destinations *to, int index, error *err)
{
    const char *path = to->paths[index];
    bool clashes = paths_coincide(path, to->invocation->options.report);
    for (int i = 0; i < to->output_count; i++)
        clashes = clashes || (i != index && paths_coincide(path, to->paths[i]));
    if (clashes)
        return fail(err, IMF_ERR_USAGE, "%s: two outputs would go to the same place", path);
    return true;
}

bool destinations_check_texts(destinations *to, error *err)
{
    const char *report_path = to->invocation->options.report;
    if (report_path && is_read(to, report_path))
        return fail(err, IMF_ERR_USAGE, "%s: the report would replace an input", report_path);
    if (paths_coincide(report_path, to->image))
        return fail(err, IMF_ERR_USAGE, "%s: two outputs would go to the same place", report_path);
    for (int i = 0; i < to->output_count; i++) {
        if (!to->outputs[i].is_table)
            continue;
        if (is_read(to, to->paths[i]))
            return fail(err, IMF_ERR_USAGE, "%s: the table would replace an input", to->paths[i]);
        if (paths_coincide(to->paths[i], to->image))
            return fail(err, IMF_ERR_USAGE, "%s: two outputs would go to the same place",
                        to->image);
        if (!check_alone(to, i, err))
            return false;
    }
    return true;
}

static const char *image_path(destinations *to, const image_target *target, error *err)
{
    const sweep *swept = &to->invocation->chain->sweep;
    const char *pattern = target->output->saved ? target->output->saved : to->image;
    const char *path = name_fill_variant(pattern, swept, target->variant, &to->memory);
    if (path && target->output->saved) {
        path = path_template_fill(path, to->input, &to->memory, err);
        if (!path)
            return NULL;
    }
    if (path)
        path = name_add_variant(path, pattern, swept, target->variant, &to->memory);
    if (!path)
        (void)fail_memory(err);
    return path;
}

/* OUT may replace what is read, as it has been asked to by name. A saved image may not. */
bool destinations_name_image(void *self, image_target *target, error *err)
{
    destinations *to = self;
    const int index = (int)(target->output - to->outputs);
    target->path = to->paths[index] = image_path(to, target, err);
    if (!target->path)
        return false;
    if (target->output->saved && is_read(to, target->path))
        return fail(err, IMF_ERR_USAGE, "%s: the saved image would replace an input", target->path);
    return check_alone(to, index, err);
}
