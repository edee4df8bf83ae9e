#include "batch/ledger.h"

#include "base/log.h"
#include "batch/outputs.h"
#include "runner/table.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool fail_report_lines(error *err)
{
    return fail(err, error_status_from_errno(IMF_ERR_WRITE),
                "cannot keep the report's lines in " P_tmpdir ": %s", strerror(errno));
}

static bool open_report_lines(ledger *l, error *err)
{
    l->report_offsets = arena_alloc(&l->memory, l->plan->count, sizeof *l->report_offsets);
    if (!l->report_offsets)
        return fail_memory(err);
    l->report_lines = tmpfile();
    return l->report_lines || fail_report_lines(err);
}

static bool prepare_destinations(ledger *l, error *err)
{
    const batch_options *o = l->plan->options;
    return (!o->output_folder || path_make_folder(outputs_root(o).text, err)) &&
           (!o->table || output_file_check(o->table, err)) &&
           (!o->report || (output_file_check(o->report, err) && open_report_lines(l, err))) &&
           state_folder_claim(&l->folder, o, err);
}

bool ledger_open(ledger *l, const batch_plan *plan, error *err)
{
    *l = (ledger){.plan = plan, .tally.total = plan->count};
    l->failed = arena_alloc(&l->memory, plan->count, sizeof *l->failed);
    if (!l->failed)
        return fail_memory(err);
    if (!state_folder_locate(&l->folder, plan->options, err) ||
        !(plan->options->dry_run || prepare_destinations(l, err)) ||
        !journal_open(&l->journal, plan, &l->folder, err))
        return false;
    for (size_t i = 0; i < plan->count; i++)
        l->tally.resumed += journal_has(&l->journal, i);
    return true;
}

void ledger_close(ledger *l)
{
    journal_close(&l->journal);
    state_folder_close(&l->folder);
    if (l->report_lines)
        fclose(l->report_lines);
    arena_free(&l->memory);
}

static void keep_report_line(ledger *l, const outcome *result)
{
    if (!l->report_lines)
        return;
    l->report_offsets[result->index] = ftello(l->report_lines) + 1;
    if (result->report.size) {
        fwrite(result->report.data, 1, result->report.size, l->report_lines);
        return;
    }
    const path_text given = plan_input(l->plan, result->index);
    report r = {.chain = l->plan->options->chain, .input = given.text};
    error_set(&r.err, IMF_ERR_FILTER, "%.*s", (int)result->failure.size, result->failure.data);
    report_put(&r, l->report_lines);
}

static bool record_success(ledger *l, const outcome *result)
{
    const char *rows = l->plan->options->table ? (const char *)result->rows.data : NULL;
    error err;
    if (journal_add(&l->journal, result->index, result->stamp, rows, result->rows.size, &err))
        return true;
    error_add_context(&err, "%s", plan_input(l->plan, result->index).text);
    ledger_fail(l, result->index, err.message);
    return false;
}

void ledger_settle(ledger *l, const outcome *result)
{
    if (ledger_is_settled(l, result->index))
        return;
    if (result->failure.size) {
        log_line(LOG_ERROR, "%.*s", (int)result->failure.size, result->failure.data);
        l->failed[result->index] = true;
        l->tally.failed++;
    } else if (record_success(l, result)) {
        l->tally.done++;
    } else {
        return;
    }
    keep_report_line(l, result);
}

void ledger_fail(ledger *l, size_t index, const char *message)
{
    ledger_settle(
        l, &(outcome){.index = index, .failure = {(const uint8_t *)message, strlen(message)}});
}

static bool put_table(ledger *l, FILE *out, error *err)
{
    table_put_header(out, l->plan->options->chain);
    return journal_put_rows(&l->journal, out, err);
}

/* One that an earlier run finished has its outputs listed; one that was never tried has none. */
static bool put_skipped(const ledger *l, size_t index, FILE *out, error *err)
{
    const batch_file *file = l->plan->files[index];
    const int outputs = journal_has(&l->journal, index) ? outputs_per_input(l->plan->options) : 0;
    const path_text given = batch_file_path(file);
    report r = {.chain = l->plan->options->chain, .input = given.text, .skipped = true};
    bool ok = true;
    for (int n = 0; ok && n < outputs; n++) {
        const char *path = plan_output(l->plan, file, n, &r.memory);
        ok = path ? report_add_output(&r, path, err) : fail_memory(err);
    }
    report_put(&r, out);
    report_free(&r);
    return ok;
}

static bool put_report(ledger *l, FILE *out, error *err)
{
    char *line = NULL;
    size_t capacity = 0;
    bool ok = (fflush(l->report_lines) == 0 && !ferror(l->report_lines)) || fail_report_lines(err);
    for (size_t i = 0; ok && i < l->plan->count; i++) {
        if (!l->report_offsets[i])
            ok = put_skipped(l, i, out, err);
        else if (fseeko(l->report_lines, l->report_offsets[i] - 1, SEEK_SET) == 0 &&
                 getline(&line, &capacity, l->report_lines) > 0)
            fputs(line, out);
        else
            ok = fail_report_lines(err);
    }
    free(line);
    return ok;
}

static bool write_file(ledger *l, const char *path, bool (*put)(ledger *, FILE *, error *),
                       error *err)
{
    /* A report on another disk is most wanted when the outputs' disk is full. */
    const bool is_near = state_folder_shares_disk(&l->folder, path);
    const output_options options = {.temporary_prefix = is_near ? l->folder.prefix : NULL,
                                    .durable = true};
    output_file file;
    const bool ok = output_file_open(&file, path, &options, err) && put(l, file.stream, err) &&
                    output_file_commit(&file, err);
    output_file_discard(&file);
    return ok;
}

bool ledger_finish(ledger *l, error *err)
{
    const batch_options *o = l->plan->options;
    return journal_sync(&l->journal, err) &&
           (!o->report || write_file(l, o->report, put_report, err)) &&
           (!o->table || tally_left(&l->tally) || write_file(l, o->table, put_table, err));
}
