#include "runner/file_run.h"

#include "base/clock.h"
#include "base/log.h"
#include "runner/sweep_names.h"

static bool finish_sink(image_sink *sink, const char *path, report *r)
{
    const double start = clock_ms();
    const bool finished = sink->finish(sink, &r->err);
    r->write_ms += clock_ms() - start;
    return finished && report_add_output(r, path, &r->err);
}

static const char *output_path(const file_run *run, int32_t swept_value, report *r)
{
    const sweep *s = &r->chain->sweep;
    if (run->name_output)
        return run->name_output(run->context, swept_value - s->first, &r->err);
    const char *path = sweep_output_name(run->output, s, swept_value, &r->memory);
    if (!path)
        (void)fail_memory(&r->err);
    return path;
}

static bool run_pipeline(const file_run *run, pipeline *p, int32_t swept_value, report *r)
{
    const bool writes_image = run->output || run->name_output;
    pipeline_outputs outputs = {.wants = (writes_image ? IMF_WANT_IMAGE : 0) |
                                         (run->table ? IMF_WANT_TABLE : 0),
                                .table = run->table,
                                .table_file = r->input};
    const char *path = NULL;
    if (writes_image) {
        path = output_path(run, swept_value, r);
        if (!path)
            return false;
        outputs.sink = codec_create(path, pipeline_output(p), &run->write, &r->err);
        if (!outputs.sink)
            return false;
    }

    error later;
    bool ok = pipeline_run(p, &outputs, &r->err);
    r->write_ms += pipeline_write_ms(p);
    ok = report_add_pipeline(r, p, swept_value, ok ? &r->err : &later) && ok;
    if (outputs.sink) {
        ok = ok && finish_sink(outputs.sink, path, r);
        outputs.sink->close(outputs.sink);
    }
    return ok;
}

static bool run_sweep(const file_run *run, image_source *source, lane *l, report *r)
{
    workpiece w;
    bool ok = workpiece_open(&w, source, r->chain, l, &run->image, &r->err);
    for (int64_t value = r->chain->sweep.first; ok && value <= r->chain->sweep.last; value++) {
        w.request.swept_value = (int32_t)value;
        pipeline *p = pipeline_plan(&w.request, &r->err);
        if (p && run->before_pixels && value == r->chain->sweep.first)
            run->before_pixels(run->context, &source->info.shape, &pipeline_output(p)->shape);
        ok = p && run_pipeline(run, p, (int32_t)value, r);
        pipeline_free(p);
    }
    if (w.request.input)
        r->read_ms += input_wait_ms(w.request.input);
    workpiece_close(&w);
    return ok;
}

bool file_run_execute(const file_run *run, lane *l, report *r)
{
    const double start = clock_ms();
    file_format format;
    image_source *source = codec_open(r->input, &run->image.read, &format, &r->err);
    r->read_ms = clock_ms() - start;
    if (!source)
        return false;

    file_run settled = *run;
    if (settled.write.format == FORMAT_NONE)
        settled.write.format = format;
    const bool ok = run_sweep(&settled, source, l, r);
    source->close(source);

    r->filter_ms = clock_ms() - start - r->read_ms - r->write_ms;
    if (ok)
        log_line(LOG_VERBOSE, "%s: read %.1f ms, filter %.1f ms, write %.1f ms", r->input,
                 r->read_ms, r->filter_ms, r->write_ms);
    return ok;
}
