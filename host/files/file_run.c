#include "files/file_run.h"

#include "base/allowance.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/number_text.h"

#include <math.h>

int file_outputs_list(const chain *c, bool with_image, bool with_table, file_output *outputs)
{
    int count = 0;
    for (int i = 0; i < c->step_count; i++) {
        const chain_step *s = &c->steps[i];
        const bool is_table = s->saved_table >= 0;
        if (s->kind == STEP_SAVE)
            outputs[count++] = (file_output){.step = is_table ? s->saved_table : i,
                                             .saved = chain_step_argument(s),
                                             .is_table = is_table};
    }
    if (with_image)
        outputs[count++] = (file_output){.step = c->step_count - 1};
    if (with_table)
        outputs[count++] = (file_output){.step = c->table_step, .is_table = true};
    return count;
}

csv_layout file_run_layout(const chain *c, const read_options *read, const file_output *table)
{
    return (csv_layout){c, table->step, read->series == SERIES_ALL, table->for_terminal};
}

/* One series of the input, open. */
typedef struct open_input {
    const file_run *file;
    report *report;
    image_source *source;
    file_format format;
    run *run;
    variant variant;
    devices *devices;
    bool is_repeat;
} open_input;

/* The sinks of one variant, with a place for each output in every array. */
typedef struct sinks {
    run_output *outputs;
    csv_rows *tables;
    const char **paths;
    arena memory;
} sinks;

static file_format format_of(const open_input *in, const file_output *output, const char *path,
                             const image_info *image, file_format asked_for)
{
    const file_format format = output->saved ? format_from_path(path) : asked_for;
    if (format != FORMAT_NONE)
        return format;
    return in->format == FORMAT_JPEG && image->is_mask_or_values ? FORMAT_PNG : in->format;
}

static double sink_saving_ns(const void *context, int step, const image_info *image,
                             bool *changes_file)
{
    const open_input *in = context;
    const file_run *f = in->file;
    double saving = 0;
    for (const file_output *output = f->outputs; output < f->outputs + f->output_count; output++) {
        if (output->step != step || output->is_table)
            continue;
        write_options write = f->write;
        write.format = format_of(in, output, output->saved, image, write.format);
        saving += codec_write_saving_ns(image, &write);
        *changes_file |= write.format == FORMAT_PNG;
    }
    return saving;
}

static image_sink *create_image(const open_input *in, const file_output *output, const char **path,
                                error *err)
{
    const file_run *f = in->file;
    image_target target = {.output = output,
                           .variant = in->variant,
                           .image = run_image(in->run, output->step),
                           .write = f->write};
    if (!f->name_image(f->context, &target, err))
        return NULL;
    target.write.format = format_of(in, output, target.path, target.image, target.write.format);
    *path = target.path;
    return codec_create(target.path, target.image, &target.write, err);
}

static bool open_sinks(const open_input *in, sinks *s, error *err)
{
    const file_run *f = in->file;
    s->outputs = arena_alloc(&s->memory, (size_t)f->output_count, sizeof *s->outputs);
    s->tables = arena_alloc(&s->memory, (size_t)f->output_count, sizeof *s->tables);
    s->paths = arena_alloc(&s->memory, (size_t)f->output_count, sizeof *s->paths);
    if (!s->outputs || !s->tables || !s->paths)
        return fail_memory(err);

    for (int i = 0; i < f->output_count; i++) {
        file_output *output = &f->outputs[i];
        s->outputs[i] = (run_output){.step = output->step, .is_table = output->is_table};
        if (f->open_output) {
            if (!f->open_output(f->context, output, in->variant, run_image(in->run, output->step),
                                &s->outputs[i], err))
                return false;
        } else if (output->is_table) {
            const csv_layout layout = file_run_layout(in->report->chain, &f->options.read, output);
            s->tables[i] = csv_rows_begin(output->rows, &layout, in->report->input, in->variant);
            s->tables[i].lacks_header = &output->lacks_header;
            s->outputs[i].table = &s->tables[i].sink;
        } else {
            s->outputs[i].image = create_image(in, output, &s->paths[i], err);
            if (!s->outputs[i].image)
                return false;
        }
    }
    return true;
}

static bool finish_images(const sinks *s, int count, report *r)
{
    for (int i = 0; i < count; i++) {
        image_sink *sink = s->outputs[i].image;
        if (!sink)
            continue;
        const double start = clock_ms();
        const bool finished = sink->finish(sink, &r->err);
        r->write_ms += clock_ms() - start;
        if (!finished || !report_add_output(r, s->paths[i], &r->err))
            return false;
    }
    return true;
}

static bool run_variant(const open_input *in)
{
    report *r = in->report;
    const int count = in->file->output_count;
    sinks s = {0};
    bool ok = open_sinks(in, &s, &r->err);
    if (ok) {
        error later;
        ok = run_execute(in->run, s.outputs, count, &r->err);
        if (!in->is_repeat && !report_add_run(r, in->run, in->variant, ok ? &r->err : &later))
            ok = false;
    }
    if (ok)
        ok = finish_images(&s, count, r);
    for (int i = 0; s.outputs && i < count; i++)
        if (s.outputs[i].image)
            s.outputs[i].image->close(s.outputs[i].image);
    arena_free(&s.memory);
    return ok;
}

/* Waits for the GPU, if one has been asked for. */
static bool gpu_can_hold(devices *d, double bytes)
{
    error ignored;
    const device *gpu = d->gpu_asked_for ? devices_gpu(d, &ignored) : NULL;
    return gpu && bytes <= (double)(gpu->memory.limit ? gpu->memory.limit : gpu->gpu.memory);
}

/* Refuses from the header a run that can fit neither the host nor the GPU. Otherwise it would fail
 * only after the decoding, and the kernel might kill it instead. */
static bool check_memory(const open_input *in, error *err)
{
    enum { PROGRAM_BYTES = 16 << 20 };
    const int decoding_copies = in->format == FORMAT_TIFF ? 1 : 2;
    const double decoding = decoding_copies * image_slice_bytes(&in->source->info.shape);
    const double peak = run_peak_bytes(in->run);

    /* A run on pixels in memory may be shorter than a system call, and has no decoding to spare. */
    const bool is_in_memory = in->is_repeat || frame_source_of(in->source);
    const uint64_t cgroup = in->devices->cpu->memory.limit;
    const memory_ceiling ceiling =
        is_in_memory ? fatal_memory_ceiling(cgroup) : lowest_memory_ceiling(cgroup);
    const double room = ceiling.bytes - PROGRAM_BYTES;
    if (decoding <= room && (peak <= room || gpu_can_hold(in->devices, peak)))
        return true;
    const double needed = fmin(fmax(decoding, peak) + PROGRAM_BYTES, 0x1p60);
    return fail(err, IMF_ERR_MEMORY, "%s: it needs about %s of memory, and %s is %s",
                in->source->name, bytes_format((size_t)needed).text, ceiling.name,
                bytes_format((size_t)ceiling.bytes).text);
}

static bool run_sweep(open_input *in)
{
    const file_run *f = in->file;
    report *r = in->report;
    for (int32_t i = 0; i < r->chain->sweep.count; i++) {
        in->variant.sweep_index = i;
        if (!run_plan(in->run, i, &r->err) || !check_memory(in, &r->err))
            return false;
        if (i == 0 && f->before_pixels &&
            !f->before_pixels(f->context, in->source, in->run, &r->err))
            return false;
        if (!run_variant(in))
            return false;
    }
    return true;
}

/* `series` is 0 unless each is taken in turn. */
static bool run_series(const file_run *f, int32_t series, int32_t *series_count, queues *q,
                       report *r)
{
    run_options options = f->options;
    if (series)
        options.read.series = series;
    open_input in = {f, r, f->source, FORMAT_TIFF, .variant.series = series, .devices = q->devices};
    const double start = clock_ms();
    if (!f->source)
        in.source = codec_open(r->input, &options.read, &in.format, &r->err);
    r->read_ms += clock_ms() - start;
    if (!in.source)
        return false;
    *series_count = in.source->series_count;
    if (!f->source && f->skips && f->skips(f->context, in.source)) {
        in.source->close(in.source);
        return true;
    }

    options.sink_saving_ns = f->open_output ? NULL : sink_saving_ns;
    options.sink_context = &in;
    in.run = run_open(r->chain, in.source, q, &options, &r->err);
    bool ok = in.run && run_sweep(&in);
    for (in.is_repeat = true; ok && f->repeats && f->repeats(f->context);)
        ok = run_sweep(&in);
    if (in.run) {
        r->read_ms += run_read_ms(in.run);
        r->write_ms += run_write_ms(in.run);
    }
    run_close(in.run);
    if (!f->source)
        in.source->close(in.source);
    return ok;
}

bool file_run_execute(const file_run *f, queues *q, report *r)
{
    const double start = clock_ms();
    const bool each_series = f->options.read.series == SERIES_ALL;
    int32_t series_count = 0;
    bool ok = run_series(f, each_series ? 1 : 0, &series_count, q, r);
    for (int32_t series = 2; ok && each_series && series <= series_count; series++)
        ok = run_series(f, series, &series_count, q, r);

    r->filter_ms = clock_ms() - start - r->read_ms - r->write_ms;
    if (ok)
        log_line(LOG_VERBOSE, "%s: read %.1f ms, filter %.1f ms, write %.1f ms", r->input,
                 r->read_ms, r->filter_ms, r->write_ms);
    return ok;
}
