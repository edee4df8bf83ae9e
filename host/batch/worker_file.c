#include "batch/worker_file.h"

#include "base/clock.h"
#include "batch/fingerprint.h"
#include "runner/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void wait_for_memory(void *context, const imf_image *in, const imf_image *out)
{
    worker_file *f = context;
    const uint64_t before = budget_estimate(in), after = budget_estimate(out);
    const double spent_ms = clock_ms() - f->status->started_ms;
    f->status->started_ms = INFINITY;
    f->bytes_taken =
        budget_take(f->budget, f->alone ? UINT64_MAX : (before > after ? before : after));
    f->status->started_ms = clock_ms() - spent_ms;
}

static const char *prepare_output(void *context, int n, error *err)
{
    worker_file *f = context;
    const batch_plan *plan = f->ledger->plan;
    const char *path = plan_output(plan, plan->files[f->index], n, &f->report.memory);
    if (!(path ? path_make_folder(path_folder(path).text, err) : fail_memory(err)))
        return NULL;
    return path;
}

static bool write_own_table(worker_file *f, const output_options *options, error *err)
{
    const char *path = prepare_output(f, 0, err);
    output_file file;
    if (!path || !output_file_open(&file, path, options, err))
        return false;
    table_put_header(file.stream, f->report.chain);
    fwrite(f->rows.text, 1, f->rows.size, file.stream);
    return output_file_commit(&file, err) && report_add_output(&f->report, path, err);
}

static bool filter_file(worker_file *f, lane *l, error *err)
{
    const batch_options *o = f->ledger->plan->options;
    const bool has_own_table = o->output_folder && o->write.format == FORMAT_CSV;
    file_run run = {.name_output = o->output_folder && !has_own_table ? prepare_output : NULL,
                    .before_pixels = wait_for_memory,
                    .context = f,
                    .write = o->write,
                    .image = o->image};
    run.write.file.temporary_prefix = f->ledger->folder.prefix;
    if ((o->table || has_own_table) && !text_buffer_open(&f->rows, err))
        return false;
    run.table = f->rows.out;

    const bool filtered = file_run_execute(&run, l, &f->report);
    budget_give(f->budget, f->bytes_taken);
    error later;
    return text_buffer_close(&f->rows, filtered ? err : &later) && filtered &&
           (!has_own_table || write_own_table(f, &run.write.file, err));
}

bool worker_file_run(worker_file *f, lane *l)
{
    const batch_plan *plan = f->ledger->plan;
    const batch_file *file = plan->files[f->index];
    f->input = batch_file_path(file);
    const char *path = f->input.text;
    f->report = (report){.chain = plan->options->chain, .input = path};
    error *err = &f->report.err;
    if (fingerprint_input(path, &f->stamp, err) && filter_file(f, l, err) &&
        fingerprint_add_outputs(plan, file, &f->stamp, err))
        return true;

    /* Among many files, a message about an output or a second image must say whose it is. */
    const size_t length = strlen(path);
    if (strncmp(err->message, path, length) != 0 || err->message[length] != ':')
        error_add_context(err, "%s", path);
    return false;
}

void worker_file_free(worker_file *f)
{
    report_free(&f->report);
    free(f->rows.text);
}
