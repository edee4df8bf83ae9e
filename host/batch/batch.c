#include "batch/batch.h"

#include "base/text.h"
#include "batch/hazards.h"
#include "batch/outputs.h"
#include "batch/supervisor.h"

#include <errno.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

static bool print_file(const ledger *l, size_t index, error *err)
{
    const batch_options *o = l->plan->options;
    const batch_file *file = l->plan->files[index];
    const path_text given = batch_file_path(file);
    const char *note = ledger_is_settled(l, index) ? " (finished)" : "";
    if (!o->output_folder)
        text_print(stdout, "%s -> %s%s", given.text, o->table, note);

    arena memory = {0};
    bool ok = true;
    for (int n = 0; ok && n < outputs_per_input(o); n++) {
        const char *output = plan_output(l->plan, file, n, &memory);
        ok = output || fail_memory(err);
        if (ok)
            text_print(stdout, "%s -> %s%s", given.text, output, note);
    }
    arena_free(&memory);
    return ok;
}

static bool print_plan(const ledger *l, error *err)
{
    for (size_t i = 0; i < l->plan->count; i++)
        if (!print_file(l, i, err))
            return false;
    return true;
}

/* Workers inherit the blocked signals, so a Ctrl-C to the whole group is not taken for a crash. */
static bool filter_files(supervisor *s, ledger *l, error *err)
{
    const sigset_t *interrupts = &l->plan->options->interrupts;
    const int interrupt = signalfd(-1, interrupts, SFD_CLOEXEC);
    if (interrupt < 0)
        return fail(err, IMF_ERR_MEMORY, "cannot watch for signals: %s", strerror(errno));
    sigset_t usual;
    sigprocmask(SIG_BLOCK, interrupts, &usual);

    progress shown;
    progress_start(&shown);
    const bool ok = supervisor_run(s, &shown, interrupt, err);
    if (ok || err->status == IMF_ERR_CANCELLED)
        progress_sum_up(&shown, &l->tally);
    progress_end(&shown);
    if (!ok)
        journal_stop_syncing(&l->journal);

    close(interrupt);
    sigprocmask(SIG_SETMASK, &usual, NULL);
    return ok;
}

static bool carry_out(ledger *l, error *err)
{
    supervisor *s = supervisor_new(l);
    const bool ok = s ? filter_files(s, l, err) && ledger_finish(l, err) : fail_memory(err);
    supervisor_free(s);
    return ok;
}

bool batch_run(const batch_options *options, size_t *failures, error *err)
{
    batch_plan plan;
    ledger l = {0};
    const bool ok = plan_make(&plan, options, err) && hazards_check(&plan, err) &&
                    ledger_open(&l, &plan, err) &&
                    (options->dry_run ? print_plan(&l, err) : carry_out(&l, err));
    *failures = l.tally.failed;
    ledger_close(&l);
    plan_free(&plan);
    return ok;
}
