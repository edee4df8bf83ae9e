/* Keeps a child process checking filters, and starts another after a finding or a crash. */
#include "check/check.h"

#include "base/log.h"
#include "check/check_filter.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* This lies in memory that the parent and the child share. */
typedef struct shared_state {
    error err; /* of the child itself, not of a filter */
    int count, current;
    verdict verdicts[];
} shared_state;

static void prepare_child(void)
{
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    for (size_t i = 0; i < COUNT_OF(crashes); i++)
        signal(crashes[i], SIG_DFL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    dup2(STDERR_FILENO, STDOUT_FILENO); /* what a filter prints is no part of the report */
    log_set_default(NULL);
}

/* Stops after a filter with findings, which may have damaged the process. */
static void check_from_current(shared_state *shared, const check_options *options)
{
    static rung_devices rungs;
    if (!rung_devices_open(&rungs, &options->devices, &shared->err))
        return;
    for (; shared->current < shared->count; shared->current++) {
        verdict *v = &shared->verdicts[shared->current];
        v->finished = check_filter(&rungs, options, v, &shared->err);
        if (!v->finished || verdict_has_findings(v))
            return;
    }
}

static void record_death(verdict *v, int status, const check_options *options)
{
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
        verdict_find(v, FAULT_HANG, NULL, "one run had not ended after %g seconds",
                     options->timeout_seconds);
    else if (WIFSIGNALED(status))
        verdict_find(v, FAULT_CRASH, NULL, "it crashed: %s", strsignal(WTERMSIG(status)));
    else
        verdict_find(v, FAULT_CRASH, NULL, "it ended the process, with status %d",
                     WEXITSTATUS(status));
    v->cases++;
}

/* Leaves `current` at the first filter that has no verdict. */
static bool run_child(shared_state *shared, const check_options *options, error *err)
{
    fflush(NULL);
    const pid_t child = fork();
    if (child == 0) {
        prepare_child();
        check_from_current(shared, options);
        fflush(stdout);
        _exit(0);
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        return fail(err, IMF_ERR_MEMORY, "cannot run a process: %s", strerror(errno));
    if (shared->err.status != IMF_OK) {
        *err = shared->err;
        return false;
    }
    if (shared->current < shared->count) {
        verdict *last = &shared->verdicts[shared->current++];
        if (!last->finished)
            record_death(last, status, options);
    }
    return true;
}

bool check_filters(const filter *const *filters, int count, const check_options *options,
                   verdict_fn *report, void *context, error *err)
{
    const size_t size = sizeof(shared_state) + (size_t)count * sizeof(verdict);
    shared_state *shared =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return fail_memory(err);
    shared->count = count;
    for (int i = 0; i < count; i++)
        shared->verdicts[i].filter = filters[i];

    signal(SIGCHLD, SIG_DFL); /* if it was inherited as ignored, there is no status to wait for */
    bool ok = true;
    for (int reported = 0; ok && reported < count;) {
        ok = run_child(shared, options, err);
        while (reported < shared->current)
            report(context, &shared->verdicts[reported++]);
    }
    munmap(shared, size);
    return ok;
}
