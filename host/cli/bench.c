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
static bool run_chain(const chain *c, run *timed, report *r, error *err)
{
    file_output files[MAX_FILE_OUTPUTS];
    run_output outputs[MAX_FILE_OUTPUTS];
    const int count = file_outputs_list(c, true, c->table_step >= 0, files);
    for (int i = 0; i < count; i++)
        outputs[i] = (run_output){.step = files[i].step, .is_table = files[i].is_table};
    for (int32_t i = 0; i < c->sweep.count; i++) {
        if (!run_plan(timed, i, err) || !run_execute(timed, outputs, count, err))
            return false;
        if (r && !report_add_run(r, timed, (variant){.sweep_index = i}, err))
            return false;
    }
    return true;
}

static int compare_times(const void *a, const void *b)
{
    const double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

/* `times` is in ascending order. */
static void put_result(const context *c, const report *r, const double *times, int count)
{
    const char *device_name = c->devices.cpu->name;
    for (int i = 0; i < c->chain.step_count; i++)
        if (r->steps[i].device && strcmp(r->steps[i].device, c->devices.cpu->name) != 0)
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

static bool measure(const context *c, run *timed, report *r, error *err)
{
    const int asked = c->options.repeats, most = asked ? asked : MOST_REPEATS;
    double *times = arena_alloc(&r->memory, (size_t)most, sizeof(double));
    if (!times)
        return fail_memory(err);
    for (int i = 1; i <= WARM_UPS; i++)
        if (!run_chain(&c->chain, timed, i == WARM_UPS ? r : NULL, err))
            return false;

    int count = 0;
    double spent = 0;
    while (count < most && (asked || count < FEWEST_REPEATS || spent < TIME_ALLOWED_MS)) {
        const double start = clock_ms();
        if (!run_chain(&c->chain, timed, NULL, err))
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
    if (!context_open_chain(c, err) || !context_require_files(c, 1, 1, err))
        return false;

    if (o->devices.device == DEVICE_AUTO)
        o->devices.device = DEVICE_PREFER_CUDA;
    o->devices.images = MOST_REPEATS;
    o->image.keep_slices = true;
    report r = {.chain = &c->chain, .input = c->chain.files[0]};
    if (!context_open_devices(c, err))
        return false;
    image_source *source = codec_open(r.input, &o->image.read, NULL, err);
    if (!source)
        return false;

    run *timed = run_open(&c->chain, source, &c->queues, &o->image, err);
    const bool ok = timed && measure(c, timed, &r, err);
    run_close(timed);
    source->close(source);
    report_free(&r);
    return ok;
}
