#include "cli/commands.h"

#include "base/clock.h"
#include "base/parallel.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The first run uploads and loads, and the second pins the host memory that it finds reused. */
enum { WARM_UPS = 2, FEWEST_REPEATS = 3, MOST_REPEATS = 200 };
static const double TIME_ALLOWED_MS = 500;

typedef struct stopwatch {
    int asked; /* for this many repeats; or 0 */
    int warm_ups, count;
    double *times;
    double started_ms, spent_ms;
} stopwatch;

/* Planning is timed too, so that no filter can keep anything from one run to the next. */
static bool time_another(void *self)
{
    stopwatch *w = self;
    const double elapsed_ms = clock_ms() - w->started_ms;
    if (w->warm_ups < WARM_UPS) {
        w->warm_ups++;
    } else {
        w->times[w->count++] = elapsed_ms;
        w->spent_ms += elapsed_ms;
    }
    w->started_ms = clock_ms();
    if (w->asked)
        return w->count < w->asked;
    return w->count < FEWEST_REPEATS || (w->count < MOST_REPEATS && w->spent_ms < TIME_ALLOWED_MS);
}

static bool leave_on_device(void *self, const file_output *output, variant v,
                            const image_info *image, run_output *to, error *err)
{
    (void)self, (void)output, (void)v, (void)image, (void)to, (void)err;
    return true;
}

static int compare_times(const void *a, const void *b)
{
    const double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

/* `times` is in ascending order. */
static void put_result(const invocation *inv, const report *r, const double *times, int count)
{
    const char *device_name = inv->devices->cpu->name;
    for (int i = 0; i < inv->chain->step_count; i++)
        if (r->steps[i].device && strcmp(r->steps[i].device, inv->devices->cpu->name) != 0)
            device_name = r->steps[i].device;
    const double median = (times[(count - 1) / 2] + times[count / 2]) / 2;
    if (!inv->options.json) {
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

static bool measure(const invocation *inv, report *r)
{
    stopwatch watch = {.asked = inv->options.repeats};
    watch.times =
        arena_alloc(&r->memory, (size_t)(watch.asked ? watch.asked : MOST_REPEATS), sizeof(double));
    if (!watch.times)
        return fail_memory(&r->err);
    image_source *source = codec_open(r->input, &inv->options.image.read, NULL, &r->err);
    if (!source)
        return false;

    file_output outputs[MAX_FILE_OUTPUTS];
    const file_run timed = {
        .outputs = outputs,
        .output_count = file_outputs_list(inv->chain, true, inv->chain->table_step >= 0, outputs),
        .options = inv->options.image,
        .source = source,
        .open_output = leave_on_device,
        .repeats = time_another,
        .context = &watch};
    const bool ok = command_filter_file(inv->parsed, &timed, r);
    source->close(source);
    if (!ok)
        return false;
    qsort(watch.times, (size_t)watch.count, sizeof *watch.times, compare_times);
    put_result(inv, r, watch.times, watch.count);
    return true;
}

bool command_bench(invocation *inv, error *err)
{
    options *o = &inv->options;
    if (!invocation_open_chain(inv, err) || !invocation_require_files(inv, 1, 1, err))
        return false;

    if (o->devices.device == DEVICE_AUTO)
        o->devices.device = DEVICE_PREFER_CUDA;
    o->devices.images = MOST_REPEATS;
    o->image.keep_slices = true;
    report r = {.chain = inv->chain, .input = inv->chain->files[0]};
    if (!invocation_open_devices(inv, err))
        return false;
    const bool ok = measure(inv, &r);
    if (!ok)
        *err = r.err;
    report_free(&r);
    return ok;
}
