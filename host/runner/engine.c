#include "runner/engine.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/parallel.h"
#include "device/cpu/cpu.h"
#include "runner/start_time.h"

/* These were measured on an H100; docs/performance.md has the method. */

/* A process also pays for loading its kernels and, as it ends, for giving the GPU up. */
static const double COST_PER_START_TIME = 1.45;
/* Filters state their work for a core that has the machine to itself. */
static const double SLOWDOWN_ON_BUSY_CORES = 1.6;
static const double PAGEABLE_BYTES_PER_NS = 8, PINNED_BYTES_PER_NS = 40;
static const double GPU_IMAGE_NS = 100e3;

bool engine_open(engine *e, const engine_options *options, error *err)
{
    *e = (engine){.options = *options, .cpu = cpu_device_open()};
    if (!e->cpu)
        return fail_memory(err);
    e->cpu->memory.generous = options->images > 1;
    if (options->device == DEVICE_AUTO)
        e->gpu_start_ns = start_time_expected() * COST_PER_START_TIME * 1e6;
    pthread_mutex_init(&e->lock, NULL);
    return true;
}

void engine_close(engine *e)
{
    if (!e->cpu)
        return;
    background_wait(&e->starting);
    /* The CPU's pool first: it unpins its blocks through the GPU. */
    e->cpu->ops->close(e->cpu);
    if (e->gpu)
        e->gpu->ops->close(e->gpu);
    pthread_mutex_destroy(&e->lock);
    e->cpu = NULL;
}

bool engine_favours_gpu(const engine *e, double work, double bytes)
{
    if (e->options.device != DEVICE_AUTO)
        return e->options.device != DEVICE_CPU;

    const bool many = e->options.images > 1;
    const int lanes = e->options.lanes ? e->options.lanes : 1;
    /* With every core at work, decoding the first files hides about half of the start. */
    const double start_ns = e->gpu_asked_for ? 0 : e->gpu_start_ns / (lanes > 1 ? 2 : 1);
    const double start = start_ns / (many ? (double)e->options.images : 1);
    const double transfers = bytes / (many ? PINNED_BYTES_PER_NS : PAGEABLE_BYTES_PER_NS);
    const int threads = parallel_threads();
    const double on_cpu = threads == 1 ? work : work * SLOWDOWN_ON_BUSY_CORES / threads;
    /* While one lane waits for the GPU, the others keep their cores busy. */
    return start + (transfers + GPU_IMAGE_NS) / lanes < on_cpu;
}

static void tell_watcher(const engine *e, gpu_start_stage stage, int gpu_count)
{
    if (e->options.watch_gpu_start)
        e->options.watch_gpu_start(e->options.watcher, stage, gpu_count);
}

static void note_start(const engine *e, double ms)
{
    log_line(LOG_VERBOSE, "%s started in %.0f ms", e->gpu->name, ms);
    if (e->options.images <= 1) /* a batch's start takes longer, with the cores busy */
        start_time_record(ms);
}

static void open_gpu(void *context)
{
    engine *e = context;
    const double began_ms = clock_ms();
    tell_watcher(e, GPU_STARTING, 0);
    const gpu_survey survey = gpu_look();
    tell_watcher(e, GPU_COUNTED, survey.count);
    const int index = e->options.gpu.index;
    if (survey.count == 0)
        e->why_no_gpu = survey.why_none;
    else if (index >= survey.count)
        error_set(&e->why_no_gpu, IMF_ERR_DEVICE, "there is no cuda:%d; the last is cuda:%d", index,
                  survey.count - 1);
    else
        e->gpu = gpu_open(&e->options.gpu, &e->why_no_gpu);
    tell_watcher(e, GPU_STARTED, survey.count);

    if (e->gpu)
        note_start(e, clock_ms() - began_ms);
    else if (e->options.device != DEVICE_CUDA)
        log_line(survey.unusable || survey.count ? LOG_NOTICE : LOG_VERBOSE, "not using a GPU: %s",
                 e->why_no_gpu.message);
}

void engine_start_gpu(engine *e)
{
    pthread_mutex_lock(&e->lock);
    if (!e->gpu_asked_for)
        background_start(&e->starting, open_gpu, e);
    e->gpu_asked_for = true;
    pthread_mutex_unlock(&e->lock);
}

device *engine_gpu(engine *e, error *err)
{
    engine_start_gpu(e);
    pthread_mutex_lock(&e->lock);
    background_wait(&e->starting);
    pthread_mutex_unlock(&e->lock);
    if (!e->gpu)
        error_set(err, e->why_no_gpu.status, "cannot use a GPU: %s", e->why_no_gpu.message);
    return e->gpu;
}

void engine_tell_fallback(engine *e, const char *filter, const error *why)
{
    pthread_mutex_lock(&e->lock);
    bool is_new = e->told_count < COUNT_OF(e->told);
    for (size_t i = 0; i < e->told_count; i++)
        is_new = is_new && !(e->told[i].filter == filter && e->told[i].status == why->status);
    if (is_new) {
        e->told[e->told_count].filter = filter;
        e->told[e->told_count++].status = why->status;
    }
    pthread_mutex_unlock(&e->lock);
    if (is_new)
        log_line(LOG_NOTICE, "%s runs on the CPU: %s", filter, why->message);
}

lane lane_open(engine *e)
{
    return (lane){.engine = e, .cpu = {.device = e->cpu}};
}

void lane_close(lane *l)
{
    queue_close(&l->gpu);
}

void lane_rest(lane *l)
{
    device *gpu = l->gpu.device;
    error ignored;
    if (gpu)
        gpu->ops->wait(&l->gpu, &ignored);
}

queue *lane_gpu(lane *l, error *err)
{
    if (l->gpu.device)
        return &l->gpu;
    device *gpu = engine_gpu(l->engine, err);
    return gpu && queue_open(&l->gpu, gpu, err) ? &l->gpu : NULL;
}
