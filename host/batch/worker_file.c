#include "batch/worker_file.h"

#include "api/command.h"
#include "base/clock.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const batch_plan *plan_of(const worker_file *f)
{
    return f->results->plan;
}

/* The time spent waiting does not count towards --timeout. */
static void wait_for_memory(worker_file *f, uint64_t bytes)
{
    budget_give(f->budget, f->bytes_taken);
    const double spent_ms = clock_ms() - f->status->started_ms;
    f->status->started_ms = INFINITY;
    f->bytes_taken = budget_take(f->budget, f->alone ? UINT64_MAX : bytes);
    f->status->started_ms = clock_ms() - spent_ms;
}

/* Each file of an OME set opens the whole image, which is left to the file that it starts in if
 * that is an input too. Under --series N, that file's N-th image may be another one. */
static bool skips_series(void *context, const image_source *source)
{
    worker_file *f = context;
    const bool skips = source->first_file && plan_of(f)->options->image.read.series <= 0 &&
                       plan_any_shard_has(plan_of(f), source->first_file);
    if (skips)
        f->has_skipped_series = true;
    return skips;
}

static bool before_pixels(void *context, const image_source *source, const run *r, error *err)
{
    worker_file *f = context;
    f->source = source;
    for (int32_t i = 0; i < source->other_file_count; i++)
        if (!record_builder_add_read(&f->builder, source->other_files[i], err))
            return false;
    const image_info *last = run_image(r, f->report.chain->step_count - 1);
    wait_for_memory(f, budget_estimate(r, &source->info.shape, &last->shape));
    return true;
}

/* Names an output's file, and makes its folder. The path lasts as long as the report. */
static const char *prepare_output(worker_file *f, const batch_output *output, variant v, error *err)
{
    const batch_plan *plan = plan_of(f);
    const path_text name = inputs_output_name(&plan->inputs, plan->files[f->index]);
    path_text path;
    if (!outputs_name(&plan->outputs, output, name.text, v, &path, err))
        return NULL;
    if (v.series > 1 && !conflicts_check_output(&f->results->conflicts, path.text, err))
        return NULL;
    if (!path_make_folder(path_folder(path.text).text, err))
        return NULL;
    const char *kept = arena_strdup(&f->report.memory, path.text);
    if (!kept)
        (void)fail_memory(err);
    return kept;
}

/* The plan chose the names from one JPEG's header, which may not speak for this input. */
static bool keep_lossless(const worker_file *f, const batch_output *output, image_target *target,
                          error *err)
{
    if (!output_has_input_format(&plan_of(f)->outputs, output))
        return true;
    const file_format named = format_from_path(target->path);
    if (named == FORMAT_JPEG && target->image->is_mask_or_values)
        return fail(err, IMF_ERR_USAGE, "%s: JPEG would change a mask or labels; give --format png",
                    target->path);
    if (format_from_path(f->input.text) == FORMAT_JPEG && named != FORMAT_JPEG)
        target->write.format = named;
    return true;
}

static bool name_image(void *context, image_target *target, error *err)
{
    worker_file *f = context;
    const batch_output *output = &plan_of(f)->outputs.items[target->output - f->outputs];
    target->path = prepare_output(f, output, target->variant, err);
    if (!target->path)
        return false;
    for (int32_t i = 0; i < f->source->other_file_count; i++)
        if (paths_coincide(target->path, f->source->other_files[i]))
            return fail(err, IMF_ERR_USAGE, "%s: the output would replace a part of the input",
                        target->path);
    const bool has_input_format = !output->file.saved && target->write.format == FORMAT_NONE;
    f->lacks_tiff_format = has_input_format && codec_needs_tiff(&target->image->shape) &&
                           format_from_path(target->path) != FORMAT_TIFF;
    return keep_lossless(f, output, target, err);
}

static bool open_tables(worker_file *f, error *err)
{
    const batch_outputs *outputs = &plan_of(f)->outputs;
    f->outputs = arena_alloc(&f->report.memory, (size_t)outputs->count, sizeof *f->outputs);
    f->rows = arena_alloc(&f->report.memory, (size_t)outputs->count, sizeof *f->rows);
    if (!f->outputs || !f->rows)
        return fail_memory(err);
    for (int i = 0; i < outputs->count; i++) {
        f->outputs[i] = outputs->items[i].file;
        if (f->outputs[i].is_table && !text_buffer_open(&f->rows[i], err))
            return false;
        f->outputs[i].rows = f->rows[i].out;
    }
    return true;
}

static bool write_own_table(worker_file *f, const batch_output *table, const text_buffer *rows,
                            error *err)
{
    const batch_options *o = plan_of(f)->options;
    const char *path = prepare_output(f, table, (variant){0}, err);
    output_options options = overwrite_guard_options(&f->guard);
    options.is_text = true;
    output_file file;
    if (!path || !output_file_open(&file, path, &options, err))
        return false;
    const csv_layout layout = file_run_layout(o->chain, &o->image.read, &table->file);
    csv_put_header(file.stream, &layout);
    fwrite(rows->text, 1, rows->size, file.stream);
    if (!output_file_commit(&file, err))
        return false;
    return report_add_output(&f->report, path, err);
}

/* The rows of the whole batch's tables go into the record, and the others into files. */
static bool finish_tables(worker_file *f, error *err)
{
    const batch_outputs *outputs = &plan_of(f)->outputs;
    for (int i = 0; i < outputs->count; i++) {
        const batch_output *table = &outputs->items[i];
        if (!table->file.is_table)
            continue;
        if (!text_buffer_close(&f->rows[i], err))
            return false;
        if (output_is_batch_table(table))
            record_put_field(f->builder.fields.out, table->field, f->rows[i].text, f->rows[i].size);
        else if (!write_own_table(f, table, &f->rows[i], err))
            return false;
    }
    return true;
}

static bool run_chain(worker_file *f)
{
    const batch_options *o = plan_of(f)->options;
    file_run file = {.outputs = f->outputs,
                     .output_count = plan_of(f)->outputs.count,
                     .options = o->image,
                     .write = o->write,
                     .name_image = name_image,
                     .before_pixels = before_pixels,
                     .skips = skips_series,
                     .context = f};
    file.options.shared = f->fixed_images;
    if (o->output_folder) {
        output_log *log = &f->results->outputs;
        f->guard = (output_guard){log, output_log_key(log, f->input.text)};
        file.write.file = overwrite_guard_options(&f->guard);
    }
    const bool ok = command_filter_file(o->parsed, &file, &f->report);
    budget_give(f->budget, f->bytes_taken);
    return ok;
}

static bool filter_file(worker_file *f, error *err)
{
    if (!record_builder_open(&f->builder, plan_of(f), f->index, err) || !open_tables(f, err))
        return false;
    if (!run_chain(f))
        return false;
    f->report.skipped = f->source == NULL;
    if (!f->report.skipped && !finish_tables(f, err))
        return false;
    for (const report_output *output = f->report.outputs; output; output = output->next)
        if (!record_builder_add_written(&f->builder, output->path, err))
            return false;
    /* What is skipped depends on the other inputs, so a resumed batch must decide that anew. */
    const uint64_t recipe = f->has_skipped_series ? 0 : f->results->journal.recipe;
    return record_builder_finish(&f->builder, recipe, &f->record, err);
}

bool worker_file_run(worker_file *f)
{
    f->input = plan_input(plan_of(f), f->index);
    const char *path = f->input.text;
    f->report = (report){.chain = plan_of(f)->options->chain, .input = path};
    error *err = &f->report.err;
    if (filter_file(f, err))
        return true;

    if (f->lacks_tiff_format && err->status == IMF_ERR_USAGE)
        text_append(err->message, sizeof err->message, "; a batch writes .tif with --format tiff");
    /* Among many files, a message about an output or a second image must say whose it is. */
    const size_t length = strlen(path);
    if (strncmp(err->message, path, length) != 0 || err->message[length] != ':')
        error_add_context(err, "%s", path);
    return false;
}

void worker_file_free(worker_file *f)
{
    for (int i = 0; f->rows && i < plan_of(f)->outputs.count; i++) {
        error ignored;
        text_buffer_close(&f->rows[i], &ignored);
        free(f->rows[i].text);
    }
    record_builder_free(&f->builder);
    report_free(&f->report);
}
