#include "batch/supervisor.h"

#include "base/allowance.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/number_text.h"
#include "base/numbers.h"
#include "batch/child.h"
#include "batch/outputs.h"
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

/* The place of a worker, and of those that replace it. */
typedef struct post {
    pid_t pid; /* 0 while it is vacant */
    FILE *pipe;
    bool pipe_is_spent; /* it ended, or an outcome was left half read */
    worker_status *status;
    int lanes;
    size_t outcomes; /* from this worker */
    bool has_suspects;

    size_t suspects[PARALLEL_MAX_THREADS];
    size_t suspect_count;
} post;

/* Mapped so that workers can write to it. */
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

    post posts[BATCH_MAX_WORKERS];
    int post_count;
    int gpu_count; /* -1 while the one worker is a scout */
};

static worker_orders orders_for(const supervisor *s, const post *p)
{
    const int number = (int)(p - s->posts);
    const int share = (parallel_threads() + s->post_count - 1 - number) / s->post_count;
    const int threads = share ? share : 1;
    const int64_t files = divide_up((int64_t)files_left(&s->results->counts), s->post_count);
    const bool spreads = s->options->every_gpu && s->gpu_count > 0;
    return (worker_orders){.results = s->results,
                           .queue = &s->shared->queue,
                           .status = &s->shared->statuses[number],
                           .threads = threads,
                           .lanes = p->suspect_count ? 1 : (int)smaller(threads, files),
                           .gpu_index =
                               spreads ? number % s->gpu_count : s->options->engine.gpu.index,
                           .memory = s->memory / (uint64_t)s->post_count,
                           .is_scout = s->gpu_count < 0,
                           .suspects = p->suspects,
                           .suspect_count = p->suspect_count};
}

static bool fail_to_start(error *err)
{
    return fail(err, IMF_ERR_MEMORY, "cannot start a worker process: %s", strerror(errno));
}

static bool start_worker(supervisor *s, post *p, error *err)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail_to_start(err);
    fcntl(ends[0], F_SETPIPE_SZ, PIPE_BYTES); /* so that lanes seldom wait; it may be refused */

    worker_orders orders = orders_for(s, p);
    orders.pipe = ends[1];
    memset(orders.status, 0, sizeof *orders.status);
    FILE *pipe = fdopen(ends[0], "r");
    const pid_t pid = pipe ? child_fork() : -1;
    if (pid == 0)
        worker_main(&orders);
    if (pid < 0) {
        fail_to_start(err);
        close(ends[1]);
        pipe ? fclose(pipe) : close(ends[0]);
        return false;
    }

    close(ends[1]);
    setvbuf(pipe, NULL, _IONBF, 0); /* poll() cannot see into a buffer */
    p->pid = pid;
    p->pipe = pipe;
    p->pipe_is_spent = false;
    p->status = orders.status;
    p->lanes = orders.lanes;
    p->outcomes = 0;
    p->has_suspects = p->suspect_count > 0;
    log_line(LOG_VERBOSE, "worker %d: %d at a time%s", (int)(p - s->posts), p->lanes,
             p->has_suspects ? ", to retry the files that were in flight" : "");
    return true;
}

/* False once the worker has no more to say. */
static bool receive(supervisor *s, post *p)
{
    arena memory = {0};
    file_result result;
    const bool received = !p->pipe_is_spent && worker_receive(p->pipe, &result, &memory) &&
                          result.index < s->results->plan->count;
    p->pipe_is_spent = !received;
    if (received) {
        results_add(s->results, &result);
        p->outcomes++;
    }
    arena_free(&memory);
    return received;
}

static void remove_leftovers(const batch_plan *plan, size_t index)
{
    for (int n = 0; index < plan->count && n < outputs_per_input(plan->options); n++) {
        path_text output;
        error ignored;
        if (plan_output(plan, plan->files[index], n, &output, &ignored))
            output_file_remove_leftover(output.text);
    }
}

/* Keeps what the worker had finished, and returns its status as waitpid() does. */
static int dismiss(supervisor *s, post *p)
{
    const int status = child_end(p->pid);
    /* A process that a plugin started may still hold the pipe open. */
    fcntl(fileno(p->pipe), F_SETFL, O_NONBLOCK);
    while (receive(s, p))
        continue;
    fclose(p->pipe);
    for (int i = 0; i < p->lanes; i++)
        if (p->status->lanes[i].busy)
            remove_leftovers(s->results->plan, p->status->lanes[i].index);
    p->pid = 0;
    return status;
}

static bool has_file(const supervisor *s, const lane_status *slot, size_t *index)
{
    *index = slot->index;
    return slot->busy && *index < s->results->plan->count && !results_has(s->results, *index);
}

static void update_suspects(const supervisor *s, post *p)
{
    const size_t before = p->suspect_count;
    p->suspect_count = 0;
    for (size_t i = 0; i < before; i++)
        if (!results_has(s->results, p->suspects[i]))
            p->suspects[p->suspect_count++] = p->suspects[i];
    for (int i = 0; !p->has_suspects && i < p->lanes; i++)
        p->suspect_count += has_file(s, &p->status->lanes[i], &p->suspects[p->suspect_count]);
}

static error cause_of_death(const post *p, int status)
{
    error cause = p->status->last_words;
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

static bool look_into_death(supervisor *s, post *p, int status, error *err)
{
    error cause = cause_of_death(p, status);
    log_line(LOG_VERBOSE, "worker %d ended: %s", (int)(p - s->posts), cause.message);
    size_t index;
    if (p->has_suspects && p->outcomes == 0 && has_file(s, &p->status->lanes[0], &index)) {
        if (p->status->end != WORKER_LOST_GPU)
            error_add_context(&cause, "%s", plan_input(s->results->plan, index).text);
        results_add_failure(s->results, index, cause.message);
        update_suspects(s, p);
        return true;
    }
    update_suspects(s, p);
    /* With nothing done and no new suspect, the next worker would fare no better. */
    return p->outcomes > 0 || (!p->has_suspects && p->suspect_count > 0) ||
           fail(err, cause.status, "a worker ended before it took a file: %s", cause.message);
}

static void form_crew(supervisor *s, int gpu_count)
{
    const int wanted = s->options->workers ? s->options->workers : gpu_count;
    s->gpu_count = gpu_count;
    s->post_count = (int)smaller(wanted, BATCH_MAX_WORKERS);
    s->posts[0].suspect_count = 0;
    s->shared->queue.next = 0;
}

static bool see_worker_off(supervisor *s, post *p, error *err)
{
    const int status = dismiss(s, p);
    switch (p->status->end) {
    case WORKER_FINISHED:
        update_suspects(s, p);
        return true;
    case WORKER_WANTS_CREW:
        form_crew(s, p->status->gpu_count);
        return true;
    case WORKER_NO_GPU:
        *err = p->status->last_words;
        return false;
    default:
        return look_into_death(s, p, status, err);
    }
}

static bool is_overdue(const supervisor *s, const post *p, int lane_number, double now_ms,
                       size_t *index)
{
    const lane_status *slot = &p->status->lanes[lane_number];
    if (!has_file(s, slot, index))
        return false;
    const double started_ms =
        fmax(slot->started_ms, fmax(p->status->gpu_ready_ms, s->awake_since_ms));
    return now_ms - started_ms > s->options->timeout_seconds * 1000;
}

/* A thread cannot be stopped, so the whole worker goes. */
static void enforce_timeout(supervisor *s, post *p)
{
    const double now_ms = clock_ms();
    size_t index;
    bool any = false;
    for (int i = 0; i < p->lanes; i++)
        any = any || is_overdue(s, p, i, now_ms, &index);
    if (!any)
        return;

    dismiss(s, p);
    for (int i = 0; i < p->lanes; i++) {
        if (!is_overdue(s, p, i, now_ms, &index))
            continue;
        error late;
        error_set(&late, IMF_ERR_FILTER, "timed out: it took longer than --timeout %s",
                  number_format(s->options->timeout_seconds).text);
        error_add_context(&late, "%s", plan_input(s->results->plan, index).text);
        results_add_failure(s->results, index, late.message);
    }
    update_suspects(s, p);
}

static bool any_running(const supervisor *s)
{
    for (int i = 0; i < s->post_count; i++)
        if (s->posts[i].pid)
            return true;
    return false;
}

static bool fill_posts(supervisor *s, error *err)
{
    file_queue *files = &s->shared->queue;
    const size_t left = files_left(&s->results->counts), count = s->results->plan->count;
    if (s->options->fail_fast && s->results->counts.failed)
        files->stopped = true;
    if (files->stopped || left == 0)
        return true;

    for (post *p = s->posts; p < s->posts + s->post_count; p++) {
        const bool has_work = files->next < count && (size_t)(p - s->posts) < left;
        if (!p->pid && (p->suspect_count || has_work) && !start_worker(s, p, err))
            return false;
    }
    if (any_running(s))
        return true;
    /* A worker died between taking a file and saying so. */
    files->next = 0;
    return start_worker(s, s->posts, err);
}

static bool attend(supervisor *s, int interrupt, error *err)
{
    const int count = s->post_count;
    struct pollfd waits[1 + BATCH_MAX_WORKERS] = {{.fd = interrupt, .events = POLLIN}};
    for (int i = 0; i < count; i++)
        waits[1 + i] = (struct pollfd){.fd = s->posts[i].pid ? fileno(s->posts[i].pipe) : -1,
                                       .events = POLLIN};
    const double before_ms = clock_ms();
    poll(waits, 1 + (nfds_t)count, TICK_MS);
    if (clock_ms() - before_ms > SUSPENDED_MS)
        s->awake_since_ms = clock_ms();
    if (waits[0].revents)
        return fail(err, IMF_ERR_CANCELLED, "interrupted");

    for (int i = 0; i < count; i++) {
        post *p = &s->posts[i];
        if (waits[1 + i].revents && !receive(s, p) && !see_worker_off(s, p, err))
            return false;
        if (p->pid && s->options->timeout_seconds > 0)
            enforce_timeout(s, p);
    }
    return journal_sync_in_background(&s->results->journal, err);
}

static void dismiss_all(supervisor *s)
{
    for (post *p = s->posts; p < s->posts + s->post_count; p++)
        if (p->pid)
            dismiss(s, p);
}

bool supervisor_run(supervisor *s, progress *shown, int interrupt, error *err)
{
    const file_counts *files = &s->results->counts;
    if (s->options->workers && s->options->engine.device == DEVICE_CPU)
        form_crew(s, 0);
    bool ok = fill_posts(s, err);
    while (ok && files_left(files) && any_running(s)) {
        progress_draw(shown, files);
        ok = attend(s, interrupt, err) && fill_posts(s, err);
    }
    if (!ok)
        dismiss_all(s);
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
    s->post_count = 1;
    s->gpu_count = -1;
    return s;
}

void supervisor_free(supervisor *s)
{
    if (!s)
        return;
    dismiss_all(s);
    munmap(s->shared, sizeof *s->shared);
    free(s);
}
