#include "cli/commands.h"

#include "base/clock.h"
#include "base/parallel.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The first run uploads and loads, and the second pins the host memory that it finds reused. */
enum { WARM_UPS = 2, FEWEST_REPEATS = 3, MOST_REPEATS = 200 };
static const double TIME_ALLOWED_MS = 500;

/* Planning is part of the work, so that no filter can keep anything from one run to the next. */
static bool run_chain(workpiece *w, report *r, error *err)
{
    const pipeline_outputs outputs = {.wants = IMF_WANT_IMAGE | IMF_WANT_TABLE};
    const sweep *swept = &w->request.chain->sweep;
    bool ok = true;
    for (int64_t value = swept->first; ok && value <= swept->last; value++) {
        w->request.swept_value = (int32_t)value;
        pipeline *p = pipeline_plan(&w->request, err);
        ok = p && pipeline_run(p, &outputs, err) &&
             (!r || report_add_pipeline(r, p, (int32_t)value, err));
        pipeline_free(p);
    }
    return ok;
}

static int compare_times(const void *a, const void *b)
{
    const double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

/* `times` is in ascending order. */
static void put_result(const context *c, const report *r, const double *times, int count)
{
    const char *device_name = c->engine.cpu->name;
    for (int i = 0; i < c->chain.step_count; i++)
        if (r->steps[i].device && strcmp(r->steps[i].device, c->engine.cpu->name) != 0)
            device_name = r->steps[i].device;
    const double median = (times[(count - 1) / 2] + times[count / 2]) / 2;
    if (!c->options.json) {
        printf("%s: median %.3f ms, least %.3f ms, over %d runs\n", device_name, median, times[0],
               count);
        return;
    }
    json j = {.out = stdout};
    json_begin_object(&j, NULL);
    json_string(&j, "device", device_name);
    json_number(&j, "median_ms", round(median * 1e4) / 1e4);
    json_number(&j, "min_ms", round(times[0] * 1e4) / 1e4);
    json_number(&j, "repeats", count);
    json_number(&j, "threads", parallel_threads());
    report_put_steps(r, &j);
    json_end_object(&j);
}

static bool measure(const context *c, workpiece *w, report *r, error *err)
{
    const int asked = c->options.repeats, most = asked ? asked : MOST_REPEATS;
    double *times = arena_alloc(&r->memory, (size_t)most, sizeof(double));
    if (!times)
        return fail_memory(err);
    for (int i = 1; i <= WARM_UPS; i++)
        if (!run_chain(w, i == WARM_UPS ? r : NULL, err))
            return false;

    int count = 0;
    double spent = 0;
    while (count < most && (asked || count < FEWEST_REPEATS || spent < TIME_ALLOWED_MS)) {
        const double start = clock_ms();
        if (!run_chain(w, NULL, err))
            return false;
        times[count] = clock_ms() - start;
        spent += times[count++];
    }
    qsort(times, (size_t)count, sizeof *times, compare_times);
    put_result(c, r, times, count);
    return true;
}

bool command_bench(context *c, error *err)
{
    options *o = &c->options;
    if (!context_open_chain(c, err) || !context_require_files(c, 1, err))
        return false;

    if (o->engine.device == DEVICE_AUTO)
        o->engine.device = DEVICE_PREFER_CUDA;
    o->engine.images = MOST_REPEATS;
    o->image.keep_slices = true;
    report r = {.chain = &c->chain, .input = c->chain.files[0]};
    if (!context_open_engine(c, err))
        return false;
    image_source *source = codec_open(r.input, &o->image.read, NULL, err);
    if (!source)
        return false;

    workpiece w;
    const bool ok =
        workpiece_open(&w, source, &c->chain, &c->lane, &o->image, err) && measure(c, &w, &r, err);
    workpiece_close(&w);
    source->close(source);
    report_free(&r);
    return ok;
}
