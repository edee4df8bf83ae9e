#include "batch/batch.h"

#include "base/text.h"
#include "batch/conflicts.h"
#include "batch/outputs.h"
#include "batch/supervisor.h"

#include <errno.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

static bool print_file(const batch_results *results, size_t index, error *err)
{
    const batch_options *o = results->plan->options;
    const batch_file *file = results->plan->files[index];
    const path_text given = batch_file_path(file);
    const char *note = results_has(results, index) ? " (finished)" : "";
    if (!o->output_folder)
        text_print(stdout, "%s -> %s%s", given.text, o->table, note);

    for (int n = 0; n < outputs_per_input(o); n++) {
        path_text output;
        if (!plan_output(results->plan, file, n, &output, err))
            return false;
        text_print(stdout, "%s -> %s%s", given.text, output.text, note);
    }
    return true;
}

static bool print_plan(const batch_results *results, error *err)
{
    for (size_t i = 0; i < results->plan->count; i++)
        if (!print_file(results, i, err))
            return false;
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
    if (plan_make(&plan, options, err) && conflicts_check(&plan, err))
        ok = run_or_print(&plan, failures, err);
    plan_free(&plan);
    return ok;
}
