#include "api/run.h"

#include "base/text.h"
#include "base/text_buffer.h"
#include "plugin/params.h"

#include <stdlib.h>
#include <string.h>

static bool check_range(int64_t value, int64_t most, const char *field, error *err)
{
    if (value >= 0 && value <= most)
        return true;
    return fail(err, IMF_ERR_USAGE, "the option %s cannot be %lld", field, (long long)value);
}

static bool read_options_struct(imgfilter_options *o, const imgfilter_options *given, error *err)
{
    enum { KNOWN_FLAGS = 2 * IMGFILTER_COLOR_PLANES - 1, BEST_QUALITY = 100 };
    return entry_copy_struct(o, sizeof *o, given, "imgfilter_options", err) &&
           entry_check_flags(o->flags, KNOWN_FLAGS, err) &&
           check_range(o->on, IMGFILTER_ON_CUDA, "on", err) &&
           check_range(o->gpu, INT32_MAX, "gpu", err) &&
           check_range(o->max_pixels, INT64_MAX, "max_pixels", err) &&
           check_range(o->series, INT32_MAX, "series", err) &&
           check_range(o->palette, IMGFILTER_PALETTE_INDICES, "palette", err) &&
           check_range(o->quality, BEST_QUALITY, "quality", err) &&
           check_range(o->compression, IMGFILTER_COMPRESS_NONE, "compression", err);
}

imgfilter_run *imgfilter_run_new(const imgfilter_chain *c, const imgfilter_options *options,
                                 error *err)
{
    entry e;
    err = context_enter(c->context, &e, err);
    imgfilter_options own;
    imgfilter_run *r = NULL;
    if (read_options_struct(&own, options, err)) {
        r = malloc(sizeof *r);
        if (r)
            *r = (imgfilter_run){.chain = chain_ref(c), .options = own, .report = &r->own_report};
        else
            (void)fail_memory(err);
    }
    entry_end(&e);
    return r;
}

void run_drop_results(imgfilter_run *r)
{
    run_results_free(&r->results);
    free(r->report_text);
    r->report_text = NULL;
}

static void free_image(given_image *image)
{
    arena_free(&image->memory);
    free(image);
}

void imgfilter_run_free(imgfilter_run *r)
{
    if (!r)
        return;
    if (r->queues)
        imgfilter_run_wait(r, NULL);
    run_drop_results(r);
    report_free(&r->own_report);
    while (r->images) {
        given_image *freed = r->images;
        r->images = freed->next;
        free_image(freed);
    }
    imgfilter_chain_free(r->chain);
    free(r);
}

/* The chain's own image of that name would be taken instead. */
static bool check_name(const chain *c, const char *name, error *err)
{
    if (!param_check_name(name, "second image", err))
        return false;
    bool is_taken = name_equals(name, "input");
    for (const chain_step *s = c->steps; s < c->steps + c->step_count; s++)
        is_taken = is_taken || (s->kind == STEP_KEEP && name_equals(chain_step_argument(s), name));
    if (is_taken)
        return fail(err, IMF_ERR_USAGE,
                    "@%s already names an image in the chain; choose another name", name);
    return true;
}

static bool fill_image(given_image *image, const char *name, const char *path,
                       const imgfilter_array *array, error *err)
{
    const char *label = name ? arena_printf(&image->memory, "@%s", name) : "image";
    if (!label)
        return fail_memory(err);
    image->name = name ? label + 1 : NULL;
    if (!path)
        return array_source_open(&image->array, array, label, &image->memory, err);
    image->path = arena_strdup(&image->memory, path);
    if (!image->path)
        return fail_memory(err);
    return true;
}

static bool is_named(const given_image *image, const char *name)
{
    return name && image->name ? name_equals(name, image->name) : name == image->name;
}

static bool put_image(imgfilter_run *r, const char *name, const char *path,
                      const imgfilter_array *array, error *err)
{
    if (name && !check_name(&r->chain->steps, name, err))
        return false;
    given_image *image = calloc(1, sizeof *image);
    if (!image)
        return fail_memory(err);
    if (!fill_image(image, name, path, array, err)) {
        free_image(image);
        return false;
    }

    given_image **link = &r->images;
    while (*link && !is_named(*link, name))
        link = &(*link)->next;
    if (*link) {
        image->next = (*link)->next;
        free_image(*link);
    }
    *link = image;
    return true;
}

bool imgfilter_run_set_array(imgfilter_run *r, const char *name, const imgfilter_array *array,
                             error *err)
{
    entry e;
    const bool ok = put_image(r, name, NULL, array, context_enter(r->chain->context, &e, err));
    entry_end(&e);
    return ok;
}

bool imgfilter_run_set_file(imgfilter_run *r, const char *name, const char *path, error *err)
{
    entry e;
    const bool ok = put_image(r, name, path, NULL, context_enter(r->chain->context, &e, err));
    entry_end(&e);
    return ok;
}

void imgfilter_run_cancel(imgfilter_run *r)
{
    r->is_cancelled = true;
}

const imgfilter_result *imgfilter_run_result(const imgfilter_run *r, int32_t index)
{
    return run_results_get(&r->results, index);
}

static const imgfilter_result *find_result(const imgfilter_run *r, const char *name, bool is_image)
{
    for (int32_t i = r->results.count - 1; i >= 0; i--) {
        const imgfilter_result *result = run_results_get(&r->results, i);
        const bool has_name =
            name && result->name ? !strcmp(name, result->name) : name == result->name;
        if (has_name && (result->image != NULL) == is_image)
            return result;
    }
    return NULL;
}

const imgfilter_array *imgfilter_run_image(const imgfilter_run *r, const char *name)
{
    const imgfilter_result *result = find_result(r, name, true);
    return result ? result->image : NULL;
}

const imgfilter_result *imgfilter_run_table(const imgfilter_run *r, const char *name)
{
    return find_result(r, name, false);
}

static bool write_report(imgfilter_run *r, error *err)
{
    if (!r->report->chain || r->queues)
        return fail(err, IMF_ERR_USAGE, "the run has not been executed");
    text_buffer text;
    if (!text_buffer_open(&text, err))
        return false;
    report_put(r->report, text.out);
    if (!text_buffer_close(&text, err)) {
        free(text.text);
        return false;
    }
    r->report_text = text.text;
    return true;
}

const char *imgfilter_run_report(imgfilter_run *r, error *err)
{
    entry e;
    err = context_enter(r->chain->context, &e, err);
    if (!r->report_text)
        write_report(r, err);
    entry_end(&e);
    return r->report_text;
}
