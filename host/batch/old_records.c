#include "batch/old_records.h"

#include "batch/fingerprint.h"
#include "batch/hash.h"

#include <stdlib.h>
#include <string.h>

typedef struct old_record {
    uint64_t recipe, stamp;
    const char *path;
    const char *rows; /* NULL if no table was asked for */
    size_t rows_size;
} old_record;

/* A file of records, and what they are compared with. */
typedef struct old_file {
    const batch_plan *plan;
    struct timespec written;
    uint64_t recipe;       /* of the present batch, as version 1 hashed it */
    bool is_recipe_intact; /* no plugin or fixed file has changed since the file was written */
} old_file;

static bool read_record(record_reader *reader, old_record *r)
{
    char line[128], *at = line;
    if (!fgets(line, sizeof line, reader->in))
        return false;
    r->recipe = strtoull(at, &at, 16);
    r->stamp = strtoull(at, &at, 16);
    const uint64_t checksum = strtoull(at, &at, 16);
    const int64_t path_size = strtoll(at, &at, 10), rows_size = strtoll(at, &at, 10);
    if (*at != '\n' || path_size < 1 || path_size >= PATH_MAX || rows_size > reader->end)
        return false;
    r->rows_size = rows_size < 0 ? 0 : (size_t)rows_size;
    if (!record_reader_fill(reader, path_size + 1 + (int64_t)r->rows_size))
        return false;

    reader->buffer[path_size] = '\0';
    r->path = reader->buffer;
    r->rows = rows_size < 0 ? NULL : reader->buffer + path_size + 1;
    const uint64_t path_hash = hash_add(0, r->path, strlen(r->path));
    return hash_add(path_hash, r->rows, r->rows_size) == checksum;
}

static bool is_later(struct timespec a, struct timespec b)
{
    return a.tv_sec > b.tv_sec || (a.tv_sec == b.tv_sec && a.tv_nsec > b.tv_nsec);
}

static bool is_untouched(const old_file *f, const char *path, struct stat *status)
{
    return stat(path, status) == 0 && S_ISREG(status->st_mode) &&
           !is_later(status->st_ctim, f->written);
}

static old_file describe_file(record_reader *reader, const batch_plan *plan)
{
    old_file f = {.plan = plan};
    struct stat status;
    error ignored;
    if (fstat(fileno(reader->in), &status) != 0 ||
        !fingerprint_settings(plan->options, &f.recipe, &ignored))
        return f;
    f.written = status.st_mtim;

    const chain *c = plan->options->chain;
    if (plan->companions.count > 0) /* version 1 took their braces for part of a name */
        return f;
    for (int i = 0; i < c->step_count; i++)
        if (c->steps[i].kind != STEP_FILTER ||
            !is_untouched(&f, c->steps[i].filter->plugin->path, &status))
            return f;
    for (size_t i = 0; i < plan->fixed_files.count; i++) {
        if (!is_untouched(&f, plan->fixed_files.items[i], &status))
            return f;
        f.recipe = hash_add_status(f.recipe, &status);
    }
    f.is_recipe_intact = true;
    return f;
}

static bool stamp_matches(const batch_plan *plan, size_t index, const old_record *r)
{
    struct stat status;
    if (stat(r->path, &status) != 0)
        return false;
    uint64_t stamp = hash_add_status(0, &status);
    for (int n = 0; n < plan->outputs.files_per_input; n++) {
        path_text output;
        error ignored;
        if (!plan_output(plan, plan->files[index], n, &output, &ignored) ||
            stat(output.text, &status) != 0)
            return false;
        stamp = hash_add_line(stamp, path_leaf(output.text));
        stamp = hash_add_status(stamp, &status);
    }
    return stamp == r->stamp;
}

/* One stamp covers an input and its outputs, so it says nothing of the outputs once the input has
 * changed. An output that has the input's name and is no newer than the records is then taken for
 * the batch's, which would have replaced any other file there. */
static bool is_output_of_changed_input(const old_file *f, const char *given, const char *output)
{
    struct stat status;
    if (stat(given, &status) != 0 || is_later(f->written, status.st_mtim))
        return false;
    return strcmp(path_leaf(given), path_leaf(output)) == 0 && is_untouched(f, output, &status);
}

static bool adopt_outputs(output_log *log, const old_file *f, size_t index, const old_record *r,
                          error *err)
{
    const bool matches = stamp_matches(f->plan, index, r);
    for (int n = 0; n < f->plan->outputs.files_per_input; n++) {
        path_text output;
        struct stat status;
        error ignored;
        if (!plan_output(f->plan, f->plan->files[index], n, &output, &ignored))
            continue;
        if (!matches && !is_output_of_changed_input(f, r->path, output.text))
            continue;
        if (stat(output.text, &status) == 0 &&
            !output_log_adopt(log, output_log_key(log, r->path), output.text, &status, err))
            return false;
    }
    return true;
}

static bool adopt_from_file(void *context, const char *path, error *err)
{
    output_log *log = context;
    record_reader reader = {.in = fopen(path, "re")};
    if (!reader.in)
        return true;
    bool ok = true;
    if (record_reader_start(&reader) && reader.version == 1) {
        const old_file f = describe_file(&reader, log->plan);
        size_t index;
        for (old_record r; ok && read_record(&reader, &r);)
            if (plan_find(log->plan, r.path, &index))
                ok = adopt_outputs(log, &f, index, &r, err);
        output_log_sort(log);
    }
    record_reader_free(&reader);
    fclose(reader.in);
    return ok;
}

bool old_records_adopt_outputs(output_log *log, error *err)
{
    if (!log->plan->options->output_folder)
        return true;
    return state_folder_each(log->folder, ".resume", adopt_from_file, log, err);
}

/* Only rows can be brought up to date: not a file of them, nor those for a terminal. */
static bool has_tables(const batch_plan *plan, const old_record *r)
{
    for (int i = 0; i < plan->outputs.count; i++) {
        const batch_output *output = &plan->outputs.items[i];
        if (output->file.is_table && !(r->rows && strcmp(output->field, FIELD_TABLE) == 0))
            return false;
    }
    return true;
}

/* imgfilter 0.1.0 misread, or treated differently, any image but a plain one. */
static bool is_read_as_before(const batch_plan *plan, const char *path)
{
    const logger *usual = log_set_default(NULL);
    file_format format = FORMAT_NONE;
    error ignored;
    image_source *source = codec_open(path, &plan->options->image.read, &format, &ignored);
    log_set_default(usual);
    if (!source)
        return format != FORMAT_TIFF; /* the only format of which more files are refused */

    const imf_image *shape = &source->info.shape;
    const bool has_plain_samples = !shape->luts && !shape->values && !shape->flags &&
                                   (shape->colors == 1 || shape->type == IMF_U8);
    const bool is_plain = has_plain_samples && imf_slice_count(shape) == 1 && !source->dialect &&
                          source->info.exif.size == 0;
    source->close(source);
    return is_plain;
}

static bool can_vouch(const old_file *f, size_t index, const old_record *r)
{
    struct stat status;
    if (r->recipe != f->recipe || !has_tables(f->plan, r))
        return false;
    return is_untouched(f, r->path, &status) && stamp_matches(f->plan, index, r) &&
           is_read_as_before(f->plan, r->path);
}

typedef struct csv_row {
    size_t length; /* without its line end */
    int cell_count;
    const char *second_cell;
} csv_row;

static csv_row scan_row(const char *text, size_t size)
{
    csv_row row = {.cell_count = 1, .second_cell = ""};
    for (bool is_quoted = false; row.length < size; row.length++) {
        const char c = text[row.length];
        if (c == '"')
            is_quoted = !is_quoted;
        else if (c == '\r' && !is_quoted)
            break;
        else if (c == ',' && !is_quoted && ++row.cell_count == 2)
            row.second_cell = text + row.length + 1;
    }
    return row;
}

/* Rows have since gained Channel, Plane and Frame. Those are known only for the first slice, so
 * any other row is a reason to redo its input, as is a filter that has gained columns. */
static bool put_upgraded_rows(FILE *out, const old_record *r, int column_count)
{
    static const char ROW_END[] = "\r\n";
    enum { OLD_HOST_COLUMNS = 3 }; /* File, Slice and N */
    for (size_t at = 0; at < r->rows_size;) {
        const csv_row row = scan_row(r->rows + at, r->rows_size - at);
        if (row.cell_count != OLD_HOST_COLUMNS + column_count ||
            strncmp(row.second_cell, "1,", 2) != 0)
            return false;
        fwrite(r->rows + at, 1, row.length, out);
        fprintf(out, ",1,1,1%s", ROW_END);
        at += row.length + strlen(ROW_END);
    }
    return true;
}

static bool add_rows(record_builder *b, const old_record *r, error *err)
{
    const chain *c = b->plan->options->chain;
    const int column_count = c->steps[c->table_step].column_count + (c->sweep.param != NULL);
    text_buffer rows;
    bool ok = text_buffer_open(&rows, err);
    if (ok)
        ok = put_upgraded_rows(rows.out, r, column_count);
    if (!text_buffer_close(&rows, err))
        ok = false;
    if (ok)
        record_put_field(b->fields.out, FIELD_TABLE, rows.text, rows.size);
    free(rows.text);
    return ok;
}

static bool build_record(record_builder *b, const batch_plan *plan, size_t index,
                         const old_record *r, error *err)
{
    if (!record_builder_open(b, plan, index, err))
        return false;
    for (int n = 0; n < plan->outputs.files_per_input; n++) {
        path_text output;
        if (!plan_output(plan, plan->files[index], n, &output, err) ||
            !record_builder_add_written(b, output.text, err))
            return false;
    }
    if (plan->options->table)
        return add_rows(b, r, err);
    return true;
}

void old_records_upgrade(record_reader *reader, const batch_plan *plan, uint64_t recipe,
                         upgraded_record_fn *take, void *context)
{
    const old_file f = describe_file(reader, plan);
    for (old_record old; f.is_recipe_intact && read_record(reader, &old);) {
        size_t index;
        if (!plan_find(plan, old.path, &index) || !can_vouch(&f, index, &old))
            continue;
        record_builder builder;
        record upgraded;
        error ignored; /* the file is then redone */
        if (build_record(&builder, plan, index, &old, &ignored) &&
            record_builder_finish(&builder, recipe, &upgraded, &ignored))
            take(context, index, &upgraded);
        record_builder_free(&builder);
    }
}
