#include "batch/worker_file.h"

#include "base/clock.h"
#include "batch/fingerprint.h"
#include "files/csv_table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool wait_for_memory(void *context, const image_source *source, const run *r, error *err)
{
    (void)err;
    worker_file *f = context;
    const imf_image *in = &source->info.shape;
    const imf_image *out = &run_image(r, f->report.chain->step_count - 1)->shape;
    budget_give(f->budget, f->bytes_taken);
    const uint64_t before = budget_estimate(in), after = budget_estimate(out);
    const double spent_ms = clock_ms() - f->status->started_ms;
    f->status->started_ms = INFINITY;
    f->bytes_taken =
        budget_take(f->budget, f->alone ? UINT64_MAX : (before > after ? before : after));
    f->status->started_ms = clock_ms() - spent_ms;
    return true;
}

static const char *prepare_output(void *context, int n, error *err)
{
    worker_file *f = context;
    const batch_plan *plan = f->results->plan;
    path_text path;
    if (!plan_output(plan, plan->files[f->index], n, &path, err) ||
        !path_make_folder(path_folder(path.text).text, err))
        return NULL;
    const char *kept = arena_strdup(&f->report.memory, path.text);
    if (!kept)
        (void)fail_memory(err);
    return kept;
}

static bool name_image(void *context, image_target *target, error *err)
{
    target->path = prepare_output(context, target->variant.sweep_index, err);
    return target->path != NULL;
}

static bool write_own_table(worker_file *f, output_options options, error *err)
{
    const char *path = prepare_output(f, 0, err);
    options.is_text = true;
    output_file file;
    if (!path || !output_file_open(&file, path, &options, err))
        return false;
    csv_put_header(file.stream,
                   &(csv_layout){.chain = f->report.chain, .step = f->report.chain->table_step});
    fwrite(f->rows.text, 1, f->rows.size, file.stream);
    return output_file_commit(&file, err) && report_add_output(&f->report, path, err);
}

static bool filter_file(worker_file *f, queues *l, error *err)
{
    const batch_options *o = f->results->plan->options;
    const bool has_own_table = o->output_folder && o->write.format == FORMAT_CSV;
    file_output outputs[2];
    file_run file = {.outputs = outputs,
                     .name_image = name_image,
                     .before_pixels = wait_for_memory,
                     .context = f,
                     .write = o->write,
                     .options = o->image};
    if (o->output_folder) {
        output_log *log = &f->results->outputs;
        f->guard = (output_guard){log, output_log_key(log, f->input.text)};
        file.write.file = overwrite_guard_options(&f->guard);
    }
    if ((o->table || has_own_table) && !text_buffer_open(&f->rows, err))
        return false;
    if (o->output_folder && !has_own_table)
        outputs[file.output_count++] = (file_output){.step = o->chain->step_count - 1};
    if (f->rows.out)
        outputs[file.output_count++] =
            (file_output){.step = o->chain->table_step, .is_table = true, .rows = f->rows.out};

    const bool filtered = file_run_execute(&file, l, &f->report);
    budget_give(f->budget, f->bytes_taken);
    error later;
    return text_buffer_close(&f->rows, filtered ? err : &later) && filtered &&
           (!has_own_table || write_own_table(f, file.write.file, err));
}

static bool finish_record(worker_file *f, error *err)
{
    for (const report_output *output = f->report.outputs; output; output = output->next)
        if (!record_builder_add_written(&f->builder, output->path, err))
            return false;
    if (f->results->plan->options->table)
        record_put_field(f->builder.fields.out, FIELD_TABLE, f->rows.text, f->rows.size);
    return record_builder_finish(&f->builder, f->results->journal.recipe, &f->record, err);
}

bool worker_file_run(worker_file *f, queues *l)
{
    const batch_plan *plan = f->results->plan;
    const batch_file *file = plan->files[f->index];
    f->input = batch_file_path(file);
    const char *path = f->input.text;
    f->report = (report){.chain = plan->options->chain, .input = path};
    error *err = &f->report.err;
    if (record_builder_open(&f->builder, plan, f->index, err) && filter_file(f, l, err) &&
        finish_record(f, err))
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
    record_builder_free(&f->builder);
    free(f->rows.text);
}
