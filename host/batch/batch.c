#include "batch/batch.h"

#include "base/text.h"
#include "batch/lossless.h"
#include "batch/supervisor.h"

#include <errno.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

typedef struct plan_line {
    path_text input;
    const char *note;
} plan_line;

static bool print_output(void *context, int n, const char *output, error *err)
{
    (void)n, (void)err;
    const plan_line *line = context;
    text_print(stdout, "%s -> %s%s", line->input.text, output, line->note);
    return true;
}

/* The tables of the whole batch are shown only for inputs that have no file of their own. */
static bool print_plan(const batch_results *results, error *err)
{
    const batch_plan *plan = results->plan;
    const batch_outputs *outputs = &plan->outputs;
    for (size_t i = 0; i < plan->count; i++) {
        plan_line line = {plan_input(plan, i), results_has(results, i) ? " (finished)" : ""};
        if (!plan_each_output(plan, plan->files[i], print_output, &line, err))
            return false;
        for (int n = 0; outputs->files_per_input == 0 && n < outputs->count; n++)
            print_output(&line, n, outputs->items[n].path, err);
    }
    return true;
}

/* Workers inherit the blocked signals, so a Ctrl-C to the whole group is not taken for a crash. */
static bool filter_files(supervisor *s, batch_results *results, error *err)
{
    const sigset_t *interrupts = &results->plan->options->interrupts;
    const int interrupt = signalfd(-1, interrupts, SFD_CLOEXEC);
    if (interrupt < 0)
        return fail(err, IMF_ERR_MEMORY, "cannot watch for signals: %s", strerror(errno));
    sigset_t usual;
    sigprocmask(SIG_BLOCK, interrupts, &usual);

    progress shown;
    progress_start(&shown, 0);
    const bool ok = supervisor_run(s, &shown, interrupt, err);
    if (ok || err->status == IMF_ERR_CANCELLED)
        progress_sum_up(&shown, &results->counts);
    progress_end(&shown);
    if (!ok)
        journal_stop_syncing(&results->journal);

    close(interrupt);
    sigprocmask(SIG_SETMASK, &usual, NULL);
    return ok;
}

static bool filter_planned_files(batch_results *results, error *err)
{
    supervisor *s = supervisor_new(results);
    if (!s)
        return fail_memory(err);
    bool ok = filter_files(s, results, err);
    if (ok)
        ok = results_finish(results, err);
    supervisor_free(s);
    return ok;
}

static bool run_or_print(const batch_plan *plan, size_t *failures, error *err)
{
    batch_results results;
    bool ok = results_open(&results, plan, err);
    if (ok && plan->options->dry_run)
        ok = print_plan(&results, err);
    else if (ok)
        ok = filter_planned_files(&results, err);
    *failures = results.counts.failed;
    results_close(&results);
    return ok;
}

bool batch_run(const batch_options *options, size_t *failures, error *err)
{
    batch_plan plan;
    bool ok = false;
    *failures = 0;
    if (plan_make(&plan, options, err) && lossless_choose_formats(&plan, err))
        ok = run_or_print(&plan, failures, err);
    plan_free(&plan);
    return ok;
}
