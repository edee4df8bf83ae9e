#include "batch/results.h"

#include "base/log.h"
#include "batch/old_records.h"
#include "batch/overwrite.h"
#include "files/csv_table.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool fail_report_lines(error *err)
{
    return fail(err, error_status_from_errno(IMF_ERR_WRITE),
                "cannot keep the report's lines in " P_tmpdir ": %s", strerror(errno));
}

static bool prepare_report(batch_results *r, error *err)
{
    if (!output_file_check_text(r->plan->options->report, err))
        return false;
    r->report_offsets = arena_alloc(&r->memory, r->plan->count, sizeof *r->report_offsets);
    if (!r->report_offsets)
        return fail_memory(err);
    r->report_lines = tmpfile();
    if (!r->report_lines)
        return fail_report_lines(err);
    return true;
}

static bool prepare_tables(const batch_outputs *outputs, error *err)
{
    for (const batch_output *table = outputs->items; table < outputs->items + outputs->count;
         table++) {
        if (!output_is_batch_table(table))
            continue;
        if (table->file.saved && !path_make_folder(path_folder(table->path).text, err))
            return false;
        if (!output_file_check_text(table->path, err))
            return false;
    }
    return true;
}

static bool check_existing_outputs(batch_results *r, error *err)
{
    output_log_close(&r->outputs);
    if (!output_log_load(&r->outputs, r->plan, &r->folder, err) ||
        !old_records_adopt_outputs(&r->outputs, err))
        return false;
    return overwrite_check_plan(&r->outputs, err);
}

static bool prepare_destinations(batch_results *r, error *err)
{
    const batch_options *o = r->plan->options;
    if (o->output_folder) {
        /* A folder that no batch has used is checked first, so that a refusal leaves no trace. */
        const path_text root = path_folder(r->folder.path);
        const bool is_unused = access(root.text, F_OK) == 0 && access(r->folder.path, F_OK) != 0;
        if (is_unused && !check_existing_outputs(r, err))
            return false;
        if (!path_make_folder(root.text, err))
            return false;
    }
    if (!prepare_tables(&r->plan->outputs, err))
        return false;
    if (o->report && !prepare_report(r, err))
        return false;
    if (!state_folder_lock(&r->folder, o, err) || !check_existing_outputs(r, err))
        return false;
    return output_log_start(&r->outputs, err);
}

bool results_open(batch_results *r, const batch_plan *plan, error *err)
{
    *r = (batch_results){.plan = plan, .counts.total = plan->count};
    r->failed = arena_alloc(&r->memory, plan->count, sizeof *r->failed);
    if (!r->failed)
        return fail_memory(err);
    if (!conflicts_check(&r->conflicts, plan, err) ||
        !state_folder_locate(&r->folder, plan->options, err))
        return false;
    const bool is_ready =
        plan->options->dry_run ? check_existing_outputs(r, err) : prepare_destinations(r, err);
    if (!is_ready || !journal_open(&r->journal, plan, &r->folder, err))
        return false;
    for (size_t i = 0; i < plan->count; i++)
        r->counts.resumed += journal_has(&r->journal, i);
    return true;
}

void results_close(batch_results *r)
{
    journal_close(&r->journal);
    output_log_close(&r->outputs);
    state_folder_close(&r->folder);
    conflicts_free(&r->conflicts);
    if (r->report_lines)
        fclose(r->report_lines);
    arena_free(&r->memory);
}

static void keep_report_line(batch_results *r, const file_result *result)
{
    if (!r->report_lines)
        return;
    r->report_offsets[result->index] = ftello(r->report_lines) + 1;
    if (result->report.size) {
        fwrite(result->report.data, 1, result->report.size, r->report_lines);
        return;
    }
    const path_text given = plan_input(r->plan, result->index);
    report line = {.chain = r->plan->options->chain, .input = given.text};
    error_set(&line.err, IMF_ERR_FILTER, "%.*s", (int)result->failure.size, result->failure.data);
    report_put(&line, r->report_lines);
}

void results_add(batch_results *r, const file_result *result)
{
    if (results_has(r, result->index))
        return;
    error err;
    if (result->failure.size) {
        log_line(LOG_ERROR, "%.*s", (int)result->failure.size, result->failure.data);
        r->failed[result->index] = true;
        r->counts.failed++;
        keep_report_line(r, result);
    } else if (journal_add(&r->journal, result->index, &result->record, &err)) {
        r->counts.done++;
        keep_report_line(r, result);
    } else {
        error_add_context(&err, "%s", plan_input(r->plan, result->index).text);
        results_add_failure(r, result->index, err.message);
    }
}

void results_add_failure(batch_results *r, size_t index, const char *message)
{
    const blob failure = {(const uint8_t *)message, strlen(message)};
    results_add(r, &(file_result){.index = index, .failure = failure});
}

static bool put_table(batch_results *r, const batch_output *table, FILE *out, error *err)
{
    const batch_options *o = r->plan->options;
    const csv_layout layout = file_run_layout(o->chain, &o->image.read, &table->file);
    csv_put_header(out, &layout);
    for (size_t i = 0; i < r->plan->count; i++) {
        if (!journal_has(&r->journal, i))
            continue;
        const record *finished = journal_read(&r->journal, i, err);
        if (!finished)
            return false;
        record_field rows;
        if (record_find_field(finished, table->field, &rows))
            fwrite(rows.value.data, 1, rows.value.size, out);
    }
    return true;
}

static bool list_recorded_outputs(batch_results *r, size_t index, report *line, error *err)
{
    const record *finished = journal_read(&r->journal, index, err);
    if (!finished)
        return false;
    record_field field;
    for (blob rest = finished->fields; record_next_field(&rest, &field);)
        if (record_field_is(&field, FIELD_WROTE) &&
            !report_add_output(line, plan_from_root(r->plan, field.value).text, err))
            return false;
    return true;
}

/* An input that an earlier run finished has its outputs listed; one never tried has none. */
static bool put_skipped(batch_results *r, size_t index, FILE *out, error *err)
{
    const path_text given = plan_input(r->plan, index);
    report line = {.chain = r->plan->options->chain, .input = given.text, .skipped = true};
    bool ok = true;
    if (journal_has(&r->journal, index))
        ok = list_recorded_outputs(r, index, &line, err);
    report_put(&line, out);
    report_free(&line);
    return ok;
}

static bool put_report(batch_results *r, FILE *out, error *err)
{
    if (fflush(r->report_lines) != 0 || ferror(r->report_lines))
        return fail_report_lines(err);
    char *line = NULL;
    size_t capacity = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < r->plan->count; i++) {
        if (!r->report_offsets[i])
            ok = put_skipped(r, i, out, err);
        else if (fseeko(r->report_lines, r->report_offsets[i] - 1, SEEK_SET) == 0 &&
                 getline(&line, &capacity, r->report_lines) > 0)
            fputs(line, out);
        else
            ok = fail_report_lines(err);
    }
    free(line);
    return ok;
}

static bool write_report(batch_results *r, error *err)
{
    output_file file;
    if (!output_file_open(&file, r->plan->options->report,
                          &(output_options){.durable = true, .is_text = true}, err))
        return false;
    if (put_report(r, file.stream, err))
        return output_file_commit(&file, err);
    output_file_discard(&file);
    return false;
}

static bool write_table(batch_results *r, const batch_output *table, error *err)
{
    output_guard guard;
    output_options options = {0};
    if (table->file.saved) {
        guard = overwrite_guard_for_tables(&r->outputs);
        options = overwrite_guard_options(&guard);
    }
    options.durable = options.is_text = true;

    output_file file;
    if (!output_file_open(&file, table->path, &options, err))
        return false;
    if (put_table(r, table, file.stream, err))
        return output_file_commit(&file, err);
    output_file_discard(&file);
    return false;
}

bool results_finish(batch_results *r, error *err)
{
    if (!journal_sync(&r->journal, err))
        return false;
    if (r->plan->options->report && !write_report(r, err))
        return false;
    if (files_left(&r->counts) > 0)
        return true;
    const batch_outputs *outputs = &r->plan->outputs;
    for (int i = 0; i < outputs->count; i++)
        if (output_is_batch_table(&outputs->items[i]) && !write_table(r, &outputs->items[i], err))
            return false;
    return true;
}
