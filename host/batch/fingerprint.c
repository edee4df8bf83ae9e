#include "batch/fingerprint.h"

#include "batch/hash.h"
#include "graph/path_template.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool fail_to_read(const char *path, error *err)
{
    return fail(err, IMF_ERR_READ, "%s: cannot read: %s", path, strerror(errno));
}

static void put_settings(const batch_options *o, FILE *out)
{
    static const char *const compressions[] = {[COMPRESSION_DEFAULT] = "",
                                               [COMPRESSION_FAST] = "fast",
                                               [COMPRESSION_SMALL] = "small",
                                               [COMPRESSION_NONE] = "none"};
    json j = {.out = out};
    json_begin_object(&j, NULL);
    json_begin_array(&j, "steps");
    for (int i = 0; i < o->chain->step_count; i++) {
        const filter *f = o->chain->steps[i].filter;
        json_begin_object(&j, NULL);
        json_string(&j, "filter", f->abi.name);
        json_string(&j, "version", f->plugin->version);
        chain_step_put_params(o->chain, i, &j);
        json_end_object(&j);
    }
    json_end_array(&j);
    json_string(&j, "roi", o->image.roi);
    json_string(&j, "format", format_name(o->write.format));
    json_string(&j, "compression", compressions[o->write.compression]);
    json_number(&j, "quality", o->write.quality);
    json_bool(&j, "strip", o->write.strip);
    if (o->image.read.series != SERIES_UNSAID)
        json_number(&j, "series", o->image.read.series);
    if (o->image.read.palette != PALETTE_UNSAID)
        json_number(&j, "palette", o->image.read.palette);
    json_end_object(&j);
}

bool fingerprint_settings(const batch_options *o, uint64_t *hash, error *err)
{
    text_buffer settings;
    if (!text_buffer_open(&settings, err))
        return false;
    put_settings(o, settings.out);
    const bool ok = text_buffer_close(&settings, err);
    *hash = hash_add(0, settings.text, settings.size);
    free(settings.text);
    return ok;
}

/* A plugin that runs from a folder of sources has their checksum in its version instead. */
static bool add_code(uint64_t *hash, const plugin *p, error *err)
{
    const char *path = p->path;
    struct stat status;
    if (!path || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return true;
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return fail_to_read(path, err);
    char piece[1 << 16];
    ssize_t size;
    while ((size = read(fd, piece, sizeof piece)) > 0)
        *hash = hash_add(*hash, piece, (size_t)size);
    if (size < 0)
        fail_to_read(path, err);
    close(fd);
    return size == 0;
}

static bool is_first_use_of_plugin(const chain *c, int step)
{
    for (int i = 0; i < step; i++)
        if (c->steps[i].filter->plugin == c->steps[step].filter->plugin)
            return false;
    return true;
}

bool fingerprint_recipe(const batch_plan *plan, uint64_t *recipe, error *err)
{
    const chain *c = plan->options->chain;
    if (!fingerprint_settings(plan->options, recipe, err))
        return false;
    *recipe = hash_add_line(*recipe, IMGFILTER_VERSION);
    for (int i = 0; i < c->step_count; i++)
        if (is_first_use_of_plugin(c, i) && !add_code(recipe, c->steps[i].filter->plugin, err))
            return false;
    if (c->channel_filter && !add_code(recipe, c->channel_filter->plugin, err))
        return false;

    for (size_t i = 0; i < plan->fixed_files.count; i++) {
        /* A table that came through a pipe cannot be known to be the same again. */
        struct stat status = {0};
        if (stat(plan->fixed_files.items[i], &status) != 0 || !S_ISREG(status.st_mode))
            clock_gettime(CLOCK_REALTIME, &status.st_mtim);
        *recipe = hash_add_identity(*recipe, &status);
    }
    return true;
}

/* The planned names count, because other inputs or another -o can move an input's outputs. */
static bool start_stamp(const batch_plan *plan, size_t index, uint64_t *stamp, error *err)
{
    *stamp = 0;
    for (int n = 0; n < plan->outputs.files_per_input; n++) {
        path_text output;
        if (!plan_output(plan, plan->files[index], n, &output, err))
            return false;
        *stamp = hash_add_line(*stamp, plan_within_root(plan, output.text));
    }
    return true;
}

static bool stamp_read_file(uint64_t *stamp, const char *path, error *err)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return fail_to_read(path, err);
    /* A pipe could hold the batch up for ever, and cannot be read again after a crash. */
    if (!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
        return fail(err, IMF_ERR_READ, "%s: it is not a plain file", path);
    *stamp = hash_add_identity(*stamp, &status);
    return true;
}

static bool stamp_written_file(uint64_t *stamp, const char *path, error *err)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return fail(err, IMF_ERR_WRITE, "%s: the output is gone: %s", path, strerror(errno));
    *stamp = hash_add_status(*stamp, &status);
    return true;
}

static void put_path(record_builder *b, const char *field, const char *path)
{
    record_put_field(b->fields.out, field, path, strlen(path));
}

static bool add_companions(record_builder *b, const char *input, error *err)
{
    const path_list *companions = &b->plan->companions;
    arena memory = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < companions->count; i++) {
        const char *path = path_template_fill(companions->items[i], input, &memory, err);
        ok = path != NULL;
        if (ok)
            ok = record_builder_add_read(b, path, err);
    }
    arena_free(&memory);
    return ok;
}

bool record_builder_open(record_builder *b, const batch_plan *plan, size_t index, error *err)
{
    *b = (record_builder){.plan = plan};
    if (!text_buffer_open(&b->fields, err) || !start_stamp(plan, index, &b->stamp, err))
        return false;
    const path_text given = plan_input(plan, index);
    put_path(b, FIELD_INPUT, given.text);
    if (!stamp_read_file(&b->stamp, given.text, err))
        return false;
    return add_companions(b, given.text, err);
}

bool record_builder_add_read(record_builder *b, const char *path, error *err)
{
    put_path(b, FIELD_READ, path);
    return stamp_read_file(&b->stamp, path, err);
}

bool record_builder_add_written(record_builder *b, const char *path, error *err)
{
    put_path(b, FIELD_WROTE, plan_within_root(b->plan, path));
    return stamp_written_file(&b->stamp, path, err);
}

bool record_builder_finish(record_builder *b, uint64_t recipe, record *r, error *err)
{
    if (!text_buffer_close(&b->fields, err))
        return false;
    *r = (record){recipe, b->stamp, {(const uint8_t *)b->fields.text, b->fields.size}};
    return true;
}

void record_builder_free(record_builder *b)
{
    error ignored;
    text_buffer_close(&b->fields, &ignored);
    free(b->fields.text);
}

bool fingerprint_still_matches(const batch_plan *plan, size_t index, const record *r)
{
    uint64_t stamp;
    error ignored;
    bool ok = start_stamp(plan, index, &stamp, &ignored);
    record_field field;
    for (blob rest = r->fields; ok && record_next_field(&rest, &field);) {
        if (record_field_is(&field, FIELD_INPUT) || record_field_is(&field, FIELD_READ))
            ok = stamp_read_file(&stamp, record_field_path(&field).text, &ignored);
        else if (record_field_is(&field, FIELD_WROTE))
            ok = stamp_written_file(&stamp, plan_from_root(plan, field.value).text, &ignored);
    }
    return ok && stamp == r->stamp;
}
