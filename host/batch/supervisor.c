#include "batch/supervisor.h"

#include "base/allowance.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/number_text.h"
#include "base/numbers.h"
#include "batch/child.h"
#include "batch/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TICK_MS = 50, SUSPENDED_MS = 1000, PIPE_BYTES = 1 << 20 };

/* A worker, and in turn those that replace it. */
typedef struct worker_slot {
    pid_t pid; /* 0 while no worker is running */
    FILE *pipe;
    bool pipe_has_ended; /* or a result was left half read */
    worker_status *status;
    int files_at_once;   /* at most */
    size_t result_count; /* from this worker */
    bool has_suspects;   /* this worker was started to retry them */
    bool is_retired;     /* its GPU cannot be used, and the other workers go on without it */

    /* The files that were in flight when the last worker died. */
    size_t suspects[PARALLEL_MAX_THREADS];
    size_t suspect_count;
} worker_slot;

/* This is mapped so that workers can write to it. */
typedef struct shared_memory {
    file_queue queue;
    worker_status statuses[BATCH_MAX_WORKERS];
} shared_memory;

struct supervisor {
    batch_results *results;
    const batch_options *options;
    shared_memory *shared;
    uint64_t memory;
    double awake_since_ms; /* time spent suspended, as by Ctrl-Z, is no file's fault */

    worker_slot slots[BATCH_MAX_WORKERS];
    int slot_count;
    int gpu_count; /* -1 until the first worker has counted them */
    device_choice device;
};

static worker_config config_for(const supervisor *s, const worker_slot *w)
{
    const int number = (int)(w - s->slots);
    const int share = (parallel_threads() + s->slot_count - 1 - number) / s->slot_count;
    const int threads = share ? share : 1;
    const int64_t files = divide_up((int64_t)files_left(&s->results->counts), s->slot_count);
    const int files_at_once = w->suspect_count ? 1 : (int)smaller(threads, files);
    const bool spreads = s->options->every_gpu && s->gpu_count > 0;
    const int gpus = spreads ? s->gpu_count : 1;
    return (worker_config){.results = s->results,
                           .queue = &s->shared->queue,
                           .status = &s->shared->statuses[number],
                           .threads = threads,
                           .files_at_once = files_at_once,
                           .device = s->device,
                           .workers_on_gpu = (int)divide_up(s->slot_count, gpus),
                           .may_choose_gpu = s->options->every_gpu && s->slot_count == 1,
                           .gpu_index =
                               spreads ? number % s->gpu_count : s->options->devices.gpu.index,
                           .memory = s->memory / (uint64_t)s->slot_count,
                           .is_first = s->gpu_count < 0,
                           .suspects = w->suspects,
                           .suspect_count = w->suspect_count};
}

static bool fail_to_start(error *err)
{
    return fail(err, IMF_ERR_MEMORY, "cannot start a worker process: %s", strerror(errno));
}

static bool start_worker(supervisor *s, worker_slot *w, error *err)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail_to_start(err);
    fcntl(ends[0], F_SETPIPE_SZ, PIPE_BYTES); /* if granted, workers seldom wait */

    worker_config config = config_for(s, w);
    config.pipe = ends[1];
    memset(config.status, 0, sizeof *config.status);
    FILE *pipe = fdopen(ends[0], "r");
    const pid_t pid = pipe ? child_fork() : -1;
    if (pid == 0)
        worker_main(&config);
    if (pid < 0) {
        fail_to_start(err);
        close(ends[1]);
        if (pipe)
            fclose(pipe);
        else
            close(ends[0]);
        return false;
    }

    close(ends[1]);
    setvbuf(pipe, NULL, _IONBF, 0); /* poll() cannot see into a buffer */
    w->pid = pid;
    w->pipe = pipe;
    w->pipe_has_ended = false;
    w->status = config.status;
    w->files_at_once = config.files_at_once;
    w->result_count = 0;
    w->has_suspects = w->suspect_count > 0;
    log_line(LOG_VERBOSE, "worker %d: %d at a time%s", (int)(w - s->slots), config.files_at_once,
             w->has_suspects ? ", to retry the files that were in flight" : "");
    return true;
}

/* Takes in one result. False once the worker has no more. */
static bool receive(supervisor *s, worker_slot *w)
{
    if (w->pipe_has_ended)
        return false;
    arena memory = {0};
    file_result result;
    if (worker_receive(w->pipe, &result, &memory) && result.index < s->results->plan->count) {
        results_add(s->results, &result);
        w->result_count++;
    } else {
        w->pipe_has_ended = true;
    }
    arena_free(&memory);
    return !w->pipe_has_ended;
}

static bool remove_leftover(void *context, int n, const char *output, error *err)
{
    (void)context, (void)n, (void)err;
    output_file_remove_leftover(output);
    return true;
}

static void remove_leftovers(const batch_plan *plan, size_t index)
{
    error ignored;
    if (index < plan->count)
        plan_each_output(plan, plan->files[index], remove_leftover, NULL, &ignored);
}

/* Kills a worker, keeps what it had finished, and returns its status as waitpid() does. */
static int stop_worker(supervisor *s, worker_slot *w)
{
    const int status = child_end(w->pid);
    /* A process that a plugin started may still hold the pipe open. */
    fcntl(fileno(w->pipe), F_SETFL, O_NONBLOCK);
    while (receive(s, w))
        continue;
    fclose(w->pipe);
    for (int i = 0; i < w->files_at_once; i++)
        if (w->status->threads[i].busy)
            remove_leftovers(s->results->plan, w->status->threads[i].index);
    w->pid = 0;
    return status;
}

static bool has_file(const supervisor *s, const thread_status *status, size_t *index)
{
    *index = status->index;
    return status->busy && *index < s->results->plan->count && !results_has(s->results, *index);
}

static void update_suspects(const supervisor *s, worker_slot *w)
{
    const size_t before = w->suspect_count;
    w->suspect_count = 0;
    for (size_t i = 0; i < before; i++)
        if (!results_has(s->results, w->suspects[i]))
            w->suspects[w->suspect_count++] = w->suspects[i];
    for (int i = 0; !w->has_suspects && i < w->files_at_once; i++) {
        size_t index;
        if (has_file(s, &w->status->threads[i], &index))
            w->suspects[w->suspect_count++] = index;
    }
}

static error cause_of_death(const worker_slot *w, int status)
{
    error cause = w->status->failure;
    cause.message[sizeof cause.message - 1] = '\0';
    cause.status = cause.status == IMF_ERR_MEMORY ? IMF_ERR_MEMORY : IMF_ERR_FILTER;
    if (cause.message[0])
        return cause;
    if (!WIFSIGNALED(status))
        error_set(&cause, IMF_ERR_FILTER, "a filter ended the process, with status %d",
                  WEXITSTATUS(status));
    else if (WTERMSIG(status) == SIGKILL)
        error_set(&cause, IMF_ERR_FILTER, "the worker was killed, perhaps for lack of memory");
    else
        error_set(&cause, IMF_ERR_FILTER, "the worker crashed: %s", strsignal(WTERMSIG(status)));
    return cause;
}

static bool handle_crash(supervisor *s, worker_slot *w, int status, error *err)
{
    error cause = cause_of_death(w, status);
    log_line(LOG_VERBOSE, "worker %d ended: %s", (int)(w - s->slots), cause.message);
    size_t index;
    if (w->has_suspects && w->result_count == 0 && has_file(s, &w->status->threads[0], &index)) {
        if (w->status->end != WORKER_LOST_GPU)
            error_add_context(&cause, "%s", plan_input(s->results->plan, index).text);
        results_add_failure(s->results, index, cause.message);
        update_suspects(s, w);
        return true;
    }
    update_suspects(s, w);
    /* With nothing done and no new suspect, the next worker would fare no better. */
    const bool has_new_suspects = !w->has_suspects && w->suspect_count > 0;
    if (w->result_count == 0 && !has_new_suspects)
        return fail(err, cause.status, "a worker ended before it took a file: %s", cause.message);
    return true;
}

static void set_worker_count(supervisor *s, int gpu_count)
{
    const int wanted = s->options->workers ? s->options->workers : gpu_count;
    s->gpu_count = gpu_count;
    s->slot_count = (int)smaller(wanted, BATCH_MAX_WORKERS);
    s->slots[0].suspect_count = 0;
    s->shared->queue.next = 0;
}

/* Returns the first slot that has not been retired, or NULL. */
static worker_slot *first_usable_slot(supervisor *s)
{
    for (worker_slot *w = s->slots; w < s->slots + s->slot_count; w++)
        if (!w->is_retired)
            return w;
    return NULL;
}

/* The files that the worker had taken are left until the queue has been gone through. */
static bool retire_slot(supervisor *s, worker_slot *w, error *err)
{
    w->is_retired = true;
    if (!first_usable_slot(s)) {
        *err = w->status->failure;
        return false;
    }
    log_line(LOG_NOTICE, "going on with fewer workers: %s", w->status->failure.message);
    return true;
}

static bool handle_exit(supervisor *s, worker_slot *w, error *err)
{
    const int status = stop_worker(s, w);
    switch (w->status->end) {
    case WORKER_FINISHED:
        update_suspects(s, w);
        return true;
    case WORKER_WANTS_MORE:
        set_worker_count(s, w->status->gpu_count);
        return true;
    case WORKER_NO_GPU:
        return retire_slot(s, w, err);
    case WORKER_HIT_WATCHDOG:
        if (s->device != DEVICE_CPU)
            log_line(LOG_NOTICE, "the display's watchdog stopped a kernel, so the CPU takes over");
        s->device = DEVICE_CPU;
        update_suspects(s, w);
        return true;
    default:
        return handle_crash(s, w, status, err);
    }
}

static bool is_overdue(const supervisor *s, const worker_slot *w, int thread, double now_ms,
                       size_t *index)
{
    const thread_status *status = &w->status->threads[thread];
    if (!has_file(s, status, index))
        return false;
    const double started_ms =
        fmax(status->started_ms, fmax(w->status->gpu_ready_ms, s->awake_since_ms));
    return now_ms - started_ms > s->options->timeout_seconds * 1000;
}

/* A thread cannot be stopped, so the whole worker goes. */
static void enforce_timeout(supervisor *s, worker_slot *w)
{
    const double now_ms = clock_ms();
    size_t index;
    bool any = false;
    for (int i = 0; i < w->files_at_once && !any; i++)
        any = is_overdue(s, w, i, now_ms, &index);
    if (!any)
        return;

    stop_worker(s, w);
    for (int i = 0; i < w->files_at_once; i++) {
        if (!is_overdue(s, w, i, now_ms, &index))
            continue;
        error late;
        error_set(&late, IMF_ERR_FILTER, "timed out: it took longer than --timeout %s",
                  number_format(s->options->timeout_seconds).text);
        error_add_context(&late, "%s", plan_input(s->results->plan, index).text);
        results_add_failure(s->results, index, late.message);
    }
    update_suspects(s, w);
}

static bool any_running(const supervisor *s)
{
    for (int i = 0; i < s->slot_count; i++)
        if (s->slots[i].pid)
            return true;
    return false;
}

static bool start_workers(supervisor *s, error *err)
{
    file_queue *files = &s->shared->queue;
    const size_t left = files_left(&s->results->counts), count = s->results->plan->count;
    if (s->options->fail_fast && s->results->counts.failed)
        files->stopped = true;
    if (files->stopped || left == 0)
        return true;

    for (worker_slot *w = s->slots; w < s->slots + s->slot_count; w++) {
        const bool has_work = files->next < count && (size_t)(w - s->slots) < left;
        const bool is_needed = !w->pid && !w->is_retired && (w->suspect_count || has_work);
        if (is_needed && !start_worker(s, w, err))
            return false;
    }
    if (any_running(s))
        return true;
    /* A worker was retired, or died between taking a file and saying so. */
    files->next = 0;
    return start_worker(s, first_usable_slot(s), err);
}

static bool handle_events(supervisor *s, int interrupt, error *err)
{
    const int count = s->slot_count;
    struct pollfd waits[1 + BATCH_MAX_WORKERS] = {{.fd = interrupt, .events = POLLIN}};
    for (int i = 0; i < count; i++)
        waits[1 + i] = (struct pollfd){.fd = s->slots[i].pid ? fileno(s->slots[i].pipe) : -1,
                                       .events = POLLIN};
    const double before_ms = clock_ms();
    poll(waits, 1 + (nfds_t)count, TICK_MS);
    if (clock_ms() - before_ms > SUSPENDED_MS)
        s->awake_since_ms = clock_ms();
    if (waits[0].revents)
        return fail(err, IMF_ERR_CANCELLED, "interrupted");

    for (int i = 0; i < count; i++) {
        worker_slot *w = &s->slots[i];
        if (waits[1 + i].revents && !receive(s, w)) {
            if (!handle_exit(s, w, err))
                return false;
        }
        if (w->pid && s->options->timeout_seconds > 0)
            enforce_timeout(s, w);
    }
    return journal_sync_in_background(&s->results->journal, err);
}

static void stop_all_workers(supervisor *s)
{
    for (worker_slot *w = s->slots; w < s->slots + s->slot_count; w++)
        if (w->pid)
            stop_worker(s, w);
}

bool supervisor_run(supervisor *s, progress *shown, int interrupt, error *err)
{
    const file_counts *files = &s->results->counts;
    if (s->options->workers && s->options->devices.device == DEVICE_CPU)
        set_worker_count(s, 0);
    bool ok = start_workers(s, err);
    while (ok && files_left(files) && any_running(s)) {
        progress_draw_files(shown, files);
        ok = handle_events(s, interrupt, err);
        if (ok)
            ok = start_workers(s, err);
    }
    if (!ok)
        stop_all_workers(s);
    return ok;
}

supervisor *supervisor_new(batch_results *results)
{
    supervisor *s = calloc(1, sizeof *s);
    if (!s)
        return NULL;
    s->shared =
        mmap(NULL, sizeof *s->shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (s->shared == MAP_FAILED) {
        free(s);
        return NULL;
    }
    s->results = results;
    s->options = results->plan->options;
    /* The other half is for blocks kept for reuse, and for everybody else. */
    s->memory = allowed_memory() / 2;
    s->slot_count = 1;
    s->gpu_count = -1;
    s->device = s->options->devices.device;
    return s;
}

void supervisor_free(supervisor *s)
{
    if (!s)
        return;
    stop_all_workers(s);
    munmap(s->shared, sizeof *s->shared);
    free(s);
}
