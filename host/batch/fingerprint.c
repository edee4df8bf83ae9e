#include "batch/fingerprint.h"

#include "base/text_buffer.h"
#include "batch/outputs.h"

#include <errno.h>
#include <inttypes.h>
#include <isa-l/crc64.h>
#include <stdlib.h>
#include <string.h>

uint64_t fingerprint_add(uint64_t hash, const void *data, size_t size)
{
    return size ? crc64_ecma_refl(hash, data, size) : hash;
}

static uint64_t add_line(uint64_t hash, const char *text)
{
    return fingerprint_add(fingerprint_add(hash, text, strlen(text)), "\n", 1);
}

static uint64_t add_status(uint64_t hash, const struct stat *status)
{
    char text[80];
    snprintf(text, sizeof text, "%jd %jd.%09ld", (intmax_t)status->st_size,
             (intmax_t)status->st_mtim.tv_sec, status->st_mtim.tv_nsec);
    return add_line(hash, text);
}

static void put_recipe(const batch_options *o, FILE *out)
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

bool fingerprint_recipe(const batch_plan *plan, uint64_t *recipe, error *err)
{
    text_buffer recipe_text;
    if (text_buffer_open(&recipe_text, err))
        put_recipe(plan->options, recipe_text.out);
    const bool complete = recipe_text.out && text_buffer_close(&recipe_text, err);
    *recipe = fingerprint_add(0, recipe_text.text, recipe_text.size);
    free(recipe_text.text);

    for (size_t i = 0; i < plan->side_file_count; i++) {
        /* A table that came through a pipe cannot be known to be the same again. */
        struct stat status = {0};
        if (stat(plan->side_files[i], &status) != 0 || !S_ISREG(status.st_mode))
            clock_gettime(CLOCK_REALTIME, &status.st_mtim);
        *recipe = add_status(*recipe, &status);
    }
    return complete;
}

bool fingerprint_input(const char *path, uint64_t *stamp, error *err)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return fail(err, IMF_ERR_READ, "%s: cannot read: %s", path, strerror(errno));
    /* A pipe could hold the batch up for ever, and cannot be read again after a crash. */
    if (!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
        return fail(err, IMF_ERR_READ, "%s: it is not a plain file", path);
    *stamp = add_status(0, &status);
    return true;
}

static bool add_output(const char *path, uint64_t *stamp, error *err)
{
    struct stat status;
    if (!path)
        return fail_memory(err);
    if (stat(path, &status) != 0)
        return fail(err, IMF_ERR_WRITE, "%s: the output is gone: %s", path, strerror(errno));
    *stamp = add_status(add_line(*stamp, path_leaf(path)), &status);
    return true;
}

bool fingerprint_add_outputs(const batch_plan *plan, const batch_file *file, uint64_t *stamp,
                             error *err)
{
    arena memory = {0};
    bool ok = true;
    for (int n = 0; ok && n < outputs_per_input(plan->options); n++)
        ok = add_output(plan_output(plan, file, n, &memory), stamp, err);
    arena_free(&memory);
    return ok;
}
