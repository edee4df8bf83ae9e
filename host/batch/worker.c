#include "batch/worker.h"

#include "base/clock.h"
#include "batch/worker_file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct worker {
    const worker_orders *orders;
    const batch_options *options;
    engine engine;
    budget budget;
    FILE *pipe;
    size_t suspects_taken;
} worker;

/* `why` may be NULL. The supervisor removes what other lanes leave unfinished. */
static noreturn void leave(const worker *w, worker_end end, const error *why)
{
    static pthread_mutex_t only_one = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&only_one);
    if (why)
        w->orders->status->last_words = *why;
    w->orders->status->end = end;
    _exit(EXIT_SUCCESS);
}

/* On the pipe an outcome is its struct, and then its three texts. */
static void send_outcome(const worker *w, const file_result *result)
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
        leave(w, WORKER_DIED, NULL);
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
            leave(w, WORKER_DIED, &err);
        report_put(&f->report, line.out);
        if (!text_buffer_close(&line, &err))
            leave(w, WORKER_DIED, &err);
    }
    const char *failure = ok ? "" : f->report.err.message;
    send_outcome(w, &(file_result){.index = f->index,
                                   .failure = {(const uint8_t *)failure, strlen(failure)},
                                   .record = f->record,
                                   .report = {(const uint8_t *)line.text, line.size}});
    free(line.text);
}

/* A failure that comes from the state of the GPU is not known to be this file's. */
static void leave_if_gpu_failed(worker *w, const error *failure)
{
    if (!w->engine.gpu_asked_for)
        return;
    error why;
    const device *gpu = engine_gpu(&w->engine, &why);
    if (!gpu && w->options->engine.device == DEVICE_CUDA)
        leave(w, WORKER_NO_GPU, &why);
    if (gpu && gpu->lost)
        leave(w, WORKER_LOST_GPU, failure);
}

/* False if the file ran out of memory that it might have had to itself. */
static bool try_file(worker *w, lane *l, lane_status *status, bool alone)
{
    worker_file f = {.results = w->orders->results,
                     .index = status->index,
                     .budget = &w->budget,
                     .alone = alone,
                     .status = status};
    status->started_ms = clock_ms();
    const bool ok = worker_file_run(&f, l);
    lane_rest(l);
    status->started_ms = INFINITY;
    if (!ok)
        leave_if_gpu_failed(w, &f.report.err);

    const bool is_settled = ok || alone || f.report.err.status != IMF_ERR_MEMORY;
    if (is_settled && !ok && w->options->fail_fast)
        w->orders->queue->stopped = true;
    if (is_settled)
        send_file(w, &f, ok);
    worker_file_free(&f);
    return is_settled;
}

static bool take_file(worker *w, size_t *index)
{
    const worker_orders *orders = w->orders;
    if (orders->queue->stopped)
        return false;
    if (orders->suspect_count) {
        if (w->suspects_taken == orders->suspect_count)
            return false;
        *index = orders->suspects[w->suspects_taken++];
        return true;
    }
    while ((*index = orders->queue->next++) < orders->results->plan->count)
        if (!results_has(orders->results, *index))
            return true;
    return false;
}

/* A thread whose lane has run dry goes back to the pool, and helps with the last files. */
static void run_lane(void *context, int64_t number, int32_t thread)
{
    (void)thread;
    worker *w = context;
    lane_status *status = &w->orders->status->lanes[number];
    lane l = lane_open(&w->engine);
    status->started_ms = INFINITY;
    for (size_t index; take_file(w, &index); status->busy = false) {
        status->index = index;
        status->busy = true;
        if (!try_file(w, &l, status, w->orders->lanes == 1))
            try_file(w, &l, status, true);
    }
    lane_close(&l);
}

static void watch_gpu_start(void *context, gpu_start_stage stage, int gpu_count)
{
    const worker *w = context;
    worker_status *status = w->orders->status;
    status->gpu_ready_ms = stage == GPU_STARTED ? clock_ms() : INFINITY;
    const bool wants_crew =
        w->options->workers ? w->options->workers > 1 : w->options->every_gpu && gpu_count > 1;
    if (stage == GPU_COUNTED && w->orders->is_scout && wants_crew) {
        status->gpu_count = gpu_count;
        leave(w, WORKER_WANTS_CREW, NULL);
    }
}

void worker_main(const worker_orders *orders)
{
    const batch_options *o = orders->results->plan->options;
    worker w = {.orders = orders, .options = o, .pipe = fdopen(orders->pipe, "w")};
    error *last_words = &orders->status->last_words;
    o->divert_crash_message(last_words->message, sizeof last_words->message);
    parallel_set_threads(orders->threads);

    engine_options settings = o->engine;
    settings.gpu.index = orders->gpu_index;
    settings.images = (int64_t)files_left(&orders->results->counts);
    settings.lanes = orders->lanes;
    settings.watch_gpu_start = watch_gpu_start;
    settings.watcher = &w;
    error err;
    if (!(w.pipe ? engine_open(&w.engine, &settings, &err) : fail_memory(&err)))
        leave(&w, WORKER_DIED, &err);
    if (settings.device == DEVICE_CUDA)
        engine_start_gpu(&w.engine);

    const uint64_t gpu_memory = settings.device == DEVICE_CPU ? 0 : settings.gpu.memory_limit;
    budget_init(&w.budget, gpu_memory && gpu_memory < orders->memory ? gpu_memory : orders->memory);
    parallel_for(orders->lanes, run_lane, &w);
    leave(&w, WORKER_FINISHED, NULL);
}
