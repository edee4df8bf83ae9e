#include "graph/devices.h"

#include "base/allowance.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/parallel.h"
#include "device/cpu/cpu.h"

#include <math.h>
#include <poll.h>

/* These were measured on an H100; docs/performance.md has the method. */

/* What a GPU adds to a process: starting CUDA, loading kernels, and giving the GPU up at the end.
 * Machines range from 0.11 to 0.29 s. */
static const double GPU_START_NS = 190e6;
/* Filters state their work for a core that has the machine to itself. */
static const double SLOWDOWN_ON_BUSY_CORES = 1.6;
static const double PAGEABLE_BYTES_PER_NS = 8, PINNED_BYTES_PER_NS = 40;
static const double GPU_IMAGE_NS = 100e3, GPU_CODEC_NS = 400e3;
/* Between the calls of a program that uses the library, the pool's threads fall asleep. */
static const double WAKING_CORES_NS = 500e3;
/* A batch also makes several connections to the GPU. */
static const double BATCH_START_NS = 300e6;
/* With no driver, looking for a GPU ends well within this. */
static const double NO_DRIVER_MS = 10;
/* One multiprocessor at 1 GHz does the work of this many cores. */
static const double CORES_PER_MULTIPROCESSOR = 0.75;

/* The next two are estimates. A multiprocessor has this many lanes for floats, and a core does
 * about this many operations on doubles in a nanosecond. */
static const double MULTIPROCESSOR_LANES = 128, CORE_DOUBLES_PER_NS = 12;

bool devices_open(devices *d, const device_options *options, error *err)
{
    *d = (devices){.options = *options, .cpu = cpu_device_open()};
    if (!d->cpu)
        return fail_memory(err);
    d->cpu->memory.generous = options->images > 1;
    pthread_mutex_init(&d->lock, NULL);
    return true;
}

void devices_close(devices *d)
{
    if (!d->cpu)
        return;
    background_wait(&d->starting);
    /* The CPU's pool first: it unpins its blocks through the GPU. */
    d->cpu->ops->close(d->cpu);
    if (d->gpu)
        d->gpu->ops->close(d->gpu);
    pthread_mutex_destroy(&d->lock);
    d->cpu = NULL;
}

double devices_codec_gain(double saving_ns)
{
    return saving_ns > GPU_CODEC_NS ? saving_ns - GPU_CODEC_NS : 0;
}

static double start_cost_ns(const devices *d, const gpu_estimate *estimate)
{
    if (d->gpu_asked_for)
        return 0;
    if (d->options.images_at_once <= 1)
        return GPU_START_NS;
    /* If the cores decode, their first files hide about half of the start. */
    return estimate->decodes ? BATCH_START_NS : GPU_START_NS / 2;
}

static double cpu_ns(double work)
{
    const int threads = parallel_threads();
    return threads == 1 ? work : work * SLOWDOWN_ON_BUSY_CORES / threads;
}

bool devices_gpu_is_slower(const gpu_facts *gpu, double work, bool in_doubles, double bytes)
{
    double cores_each = CORES_PER_MULTIPROCESSOR;
    if (in_doubles)
        cores_each =
            fmin(cores_each, MULTIPROCESSOR_LANES / gpu->double_slowdown / CORE_DOUBLES_PER_NS);
    const double on_gpu = work / (cores_each * gpu->multiprocessors * gpu->clock_ghz);
    return on_gpu > cpu_ns(work) + bytes / PAGEABLE_BYTES_PER_NS;
}

/* With no end to the images in sight, the GPU starts once it would have saved what its start costs.
 * That loses at most the same again, however many images follow. */
static bool has_earned_start(devices *d, const gpu_estimate *estimate)
{
    const double on_cpu = fmin(estimate->work, WAKING_CORES_NS + cpu_ns(estimate->work));
    const double saving = on_cpu - estimate->bytes / PINNED_BYTES_PER_NS - GPU_IMAGE_NS;
    if (saving <= 0)
        return false;
    if (d->gpu_asked_for)
        return d->is_gpu_starting || (d->gpu && !d->gpu->lost);
    d->forgone_ns += (int64_t)fmin(saving, GPU_START_NS);
    return d->forgone_ns >= (int64_t)GPU_START_NS;
}

static void wait_while_starting(const devices *d, double until_ms)
{
    while (d->is_gpu_starting && clock_ms() < d->asked_at_ms + until_ms)
        poll(NULL, 0, 1);
}

/* If a batch's GPU is slow to start, the cores take the files that they soon finish. Which those
 * are is a matter of timing, so it must not show in the outputs. Busy cores would delay a start of
 * the usual length by more than their files save. */
static bool fills_wait_for_gpu(const devices *d, const gpu_estimate *estimate)
{
    const bool is_quick = estimate->work * SLOWDOWN_ON_BUSY_CORES < GPU_START_NS / 4;
    if (!is_quick || d->options.images_at_once <= 1 || estimate->changes_file)
        return false;
    wait_while_starting(d, BATCH_START_NS / 1e6);
    return d->is_gpu_starting;
}

bool devices_favour_gpu(devices *d, device_choice choice, const gpu_estimate *estimate)
{
    if (choice != DEVICE_AUTO)
        return choice != DEVICE_CPU;
    if (d->options.images == IMAGES_UNKNOWN)
        return has_earned_start(d, estimate);

    const bool many = d->options.images > 1;
    const int at_once = d->options.images_at_once ? d->options.images_at_once : 1;
    const double work = estimate->work, bytes = estimate->bytes;
    const double start = start_cost_ns(d, estimate) / (many ? (double)d->options.images : 1);
    const double transfers = bytes / (many ? PINNED_BYTES_PER_NS : PAGEABLE_BYTES_PER_NS);
    /* While one image waits for the GPU, the others keep their cores busy. */
    if (start + (transfers + GPU_IMAGE_NS) / at_once >= cpu_ns(work))
        return false;
    return !fills_wait_for_gpu(d, estimate);
}

static void tell_watcher(const devices *d, gpu_start_stage stage, int gpu_count)
{
    if (d->options.watch_gpu_start)
        d->options.watch_gpu_start(d->options.watcher, stage, gpu_count);
}

static void open_gpu(void *context)
{
    devices *d = context;
    const double began_ms = clock_ms();
    tell_watcher(d, GPU_STARTING, 0);
    const gpu_survey survey = gpu_look();
    tell_watcher(d, GPU_COUNTED, survey.count);
    const int index = d->options.gpu.index;
    if (survey.count == 0)
        d->why_no_gpu = survey.why_none;
    else if (index >= survey.count)
        error_set(&d->why_no_gpu, IMF_ERR_DEVICE, "there is no cuda:%d; the last is cuda:%d", index,
                  survey.count - 1);
    else
        d->gpu = gpu_open(&d->options.gpu, &d->why_no_gpu);
    d->is_gpu_starting = false;
    tell_watcher(d, GPU_STARTED, survey.count);

    if (d->gpu)
        log_line(LOG_VERBOSE, "%s started in %.0f ms", d->gpu->name, clock_ms() - began_ms);
    else if (d->options.device != DEVICE_CUDA)
        log_line(survey.unusable || survey.count ? LOG_NOTICE : LOG_VERBOSE, "not using a GPU: %s",
                 d->why_no_gpu.message);
}

void devices_start_gpu(devices *d)
{
    if (d->gpu_asked_for) /* another thread may hold the lock until the start is over */
        return;
    pthread_mutex_lock(&d->lock);
    if (!d->gpu_asked_for) {
        d->asked_at_ms = clock_ms();
        d->is_gpu_starting = true;
        background_start(&d->starting, open_gpu, d);
    }
    d->gpu_asked_for = true;
    pthread_mutex_unlock(&d->lock);
}

bool devices_expect_gpu(devices *d)
{
    wait_while_starting(d, NO_DRIVER_MS);
    return d->is_gpu_starting || d->gpu != NULL;
}

bool devices_lend_core(devices *d)
{
    return d->is_gpu_starting && ++d->cores_lent < allowed_cpus();
}

device *devices_gpu(devices *d, error *err)
{
    devices_start_gpu(d);
    pthread_mutex_lock(&d->lock);
    background_wait(&d->starting);
    pthread_mutex_unlock(&d->lock);
    if (!d->gpu)
        error_set(err, d->why_no_gpu.status, "cannot use a GPU: %s", d->why_no_gpu.message);
    return d->gpu;
}

void devices_tell_fallback(devices *d, const char *filter, const error *why)
{
    pthread_mutex_lock(&d->lock);
    bool is_new = d->notice_count < COUNT_OF(d->notices);
    for (size_t i = 0; i < d->notice_count; i++)
        is_new = is_new && !(d->notices[i].filter == filter && d->notices[i].status == why->status);
    if (is_new) {
        d->notices[d->notice_count].filter = filter;
        d->notices[d->notice_count++].status = why->status;
    }
    pthread_mutex_unlock(&d->lock);
    if (is_new)
        log_line(LOG_NOTICE, "%s runs on the CPU: %s", filter, why->message);
}
