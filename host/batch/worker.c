#include "batch/worker.h"

#include "api/command.h"
#include "base/clock.h"
#include "base/number_text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct worker {
    const worker_config *config;
    const batch_options *options;
    devices *devices;
    budget budget;
    shared_images fixed_images;
    FILE *pipe;
    size_t suspects_taken;
} worker;

/* `why` may be NULL. The supervisor removes what other threads leave unfinished. */
static noreturn void end_worker(const worker *w, worker_end end, const error *why)
{
    static pthread_mutex_t only_one = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&only_one);
    if (why)
        w->config->status->failure = *why;
    w->config->status->end = end;
    _exit(EXIT_SUCCESS);
}

/* On the pipe a result is its struct, and then its three texts. */
static void send_result(const worker *w, const file_result *result)
{
    const blob parts[] = {{(const uint8_t *)result, sizeof *result},
                          result->failure,
                          result->record.fields,
                          result->report};
    flockfile(w->pipe);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i].size)
            fwrite(parts[i].data, 1, parts[i].size, w->pipe);
    if (fflush(w->pipe) != 0 || ferror(w->pipe))
        end_worker(w, WORKER_DIED, NULL);
    funlockfile(w->pipe);
}

bool worker_receive(FILE *pipe, file_result *result, arena *memory)
{
    if (fread(result, sizeof *result, 1, pipe) != 1)
        return false;
    blob *const texts[] = {&result->failure, &result->record.fields, &result->report};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        uint8_t *text = arena_alloc(memory, texts[i]->size, 1);
        if (!text || fread(text, 1, texts[i]->size, pipe) != texts[i]->size)
            return false;
        texts[i]->data = text;
    }
    return true;
}

static void send_file(const worker *w, const worker_file *f, bool ok)
{
    text_buffer line = {0};
    error err;
    if (w->options->report) {
        if (!text_buffer_open(&line, &err))
            end_worker(w, WORKER_DIED, &err);
        report_put(&f->report, line.out);
        if (!text_buffer_close(&line, &err))
            end_worker(w, WORKER_DIED, &err);
    }
    const char *failure = ok ? "" : f->report.err.message;
    send_result(w, &(file_result){.index = f->index,
                                  .failure = {(const uint8_t *)failure, strlen(failure)},
                                  .record = f->record,
                                  .report = {(const uint8_t *)line.text, line.size}});
    free(line.text);
}

/* A failure that comes from the state of the GPU is not known to be this file's. */
static void end_if_gpu_failed(worker *w, const error *failure)
{
    if (!w->devices->gpu_asked_for)
        return;
    error why;
    const device *gpu = devices_gpu(w->devices, &why);
    if (!gpu && w->options->devices.device == DEVICE_CUDA)
        end_worker(w, WORKER_NO_GPU, &why);
    if (gpu && gpu->lost_to_watchdog && w->config->device != DEVICE_CUDA)
        end_worker(w, WORKER_HIT_WATCHDOG, NULL);
    if (gpu && gpu->lost)
        end_worker(w, WORKER_LOST_GPU, failure);
}

/* False if the file ran out of memory that it might have had to itself. */
static bool try_file(worker *w, thread_status *status, bool alone)
{
    worker_file f = {.results = w->config->results,
                     .index = status->index,
                     .budget = &w->budget,
                     .fixed_images = &w->fixed_images,
                     .alone = alone,
                     .status = status};
    status->started_ms = clock_ms();
    const bool ok = worker_file_run(&f);
    status->started_ms = INFINITY;
    if (!ok)
        end_if_gpu_failed(w, &f.report.err);

    const bool is_final = ok || alone || f.report.err.status != IMF_ERR_MEMORY;
    if (is_final && !ok && w->options->fail_fast)
        w->config->queue->stopped = true;
    if (is_final)
        send_file(w, &f, ok);
    worker_file_free(&f);
    return is_final;
}

static bool take_file(worker *w, size_t *index)
{
    const worker_config *config = w->config;
    if (config->queue->stopped)
        return false;
    if (config->suspect_count) {
        if (w->suspects_taken == config->suspect_count)
            return false;
        *index = config->suspects[w->suspects_taken++];
        return true;
    }
    while ((*index = config->queue->next++) < config->results->plan->count)
        if (!results_has(config->results, *index))
            return true;
    return false;
}

/* A thread that finds no file left goes back to the pool, and helps with the last files. */
static void filter_files(void *context, int64_t number, int32_t thread)
{
    (void)thread;
    worker *w = context;
    thread_status *status = &w->config->status->threads[number];
    status->started_ms = INFINITY;
    for (size_t index; take_file(w, &index); status->busy = false) {
        status->index = index;
        status->busy = true;
        if (!try_file(w, status, w->config->files_at_once == 1))
            try_file(w, status, true);
    }
}

static void watch_compiling(void *context, bool is_compiling)
{
    const worker *w = context;
    w->config->status->gpu_ready_ms = is_compiling ? INFINITY : clock_ms();
}

/* Unless the user has set a limit, the files in flight may take the memory that the GPU has free.
 */
static void fit_budget_to_gpu(worker *w, const device *gpu)
{
    if (w->options->devices.gpu.memory_limit)
        return;
    const uint64_t share = gpu->gpu.free_memory / (uint64_t)w->config->workers_on_gpu;
    log_line(LOG_VERBOSE, "the files in flight may take %s",
             bytes_format(budget_lower(&w->budget, share)).text);
}

static void watch_gpu_start(void *context, gpu_start_stage stage, int gpu_count)
{
    worker *w = context;
    worker_status *status = w->config->status;
    if (stage == GPU_STARTED && w->devices->gpu)
        fit_budget_to_gpu(w, w->devices->gpu);
    status->gpu_ready_ms = stage == GPU_STARTED ? clock_ms() : INFINITY;
    const bool wants_more =
        w->options->workers ? w->options->workers > 1 : w->options->every_gpu && gpu_count > 1;
    if (stage == GPU_COUNTED && w->config->is_first && wants_more) {
        status->gpu_count = gpu_count;
        end_worker(w, WORKER_WANTS_MORE, NULL);
    }
}

/* CUDA makes eight connections for kernels and as many for copies, and each adds about 10 ms to its
 * start and end. Only those for kernels win that back, over many files. They also take memory,
 * which must not grow with the batch, so the numbers stay the same from a thousand files on. */
static void limit_connections(size_t file_count)
{
    const bool has_many = file_count >= 1000;
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", has_many ? "6" : "4", false);
    setenv("CUDA_DEVICE_MAX_COPY_CONNECTIONS", has_many ? "1" : "2", false);
}

void worker_main(const worker_config *config)
{
    const batch_options *o = config->results->plan->options;
    worker w = {.config = config,
                .options = o,
                .fixed_images = SHARED_IMAGES_INIT,
                .pipe = fdopen(config->pipe, "w")};
    error *failure = &config->status->failure;
    o->divert_crash_message(failure->message, sizeof failure->message);
    limit_connections(files_left(&config->results->counts));
    imgfilter_set_threads(config->threads);

    device_options settings = o->devices;
    settings.device = config->device;
    settings.gpu.index = config->gpu_index;
    settings.gpu.passes_over_busy = config->may_choose_gpu;
    settings.gpu.is_crowded = config->files_at_once > 1;
    settings.gpu.watch_compiling = watch_compiling;
    settings.gpu.watcher = &w;
    settings.images = (int64_t)files_left(&config->results->counts);
    settings.images_at_once = config->files_at_once;
    settings.watch_gpu_start = watch_gpu_start;
    settings.watcher = &w;
    error err;
    if (!w.pipe) {
        (void)fail_memory(&err);
        end_worker(&w, WORKER_DIED, &err);
    }
    w.devices = command_set_devices(o->library, &settings, &err);
    if (!w.devices)
        end_worker(&w, WORKER_DIED, &err);

    const uint64_t gpu_memory = settings.device == DEVICE_CPU ? 0 : settings.gpu.memory_limit;
    budget_init(&w.budget, gpu_memory && gpu_memory < config->memory ? gpu_memory : config->memory);
    if (settings.device == DEVICE_CUDA)
        devices_start_gpu(w.devices);
    parallel_for(config->files_at_once, filter_files, &w);
    end_worker(&w, WORKER_FINISHED, NULL);
}
