#include "runner/attempt.h"

#include "runner/chores.h"

#include <string.h>

static void release_pixels(void *p)
{
    pixels_release(p);
}

/* Brings pixels to the job's device and lends them to it; `p` may be NULL. */
static imf_buffer lend(attempt *a, pixels *p, bool writable)
{
    job *j = &a->job;
    if (!p || !job_ok(j) || !pixels_bring(p, a->pipeline->request.lane, j->abi.device, &j->err))
        return (imf_buffer){0};
    const imf_buffer planes = pixels_on(p, j->abi.device);
    return job_lend(j, &planes, writable, release_pixels, pixels_share(p)) ? planes
                                                                           : (imf_buffer){0};
}

static int step_index(const attempt *a)
{
    return (int)(a->step - a->pipeline->steps);
}

/* A range that is not known yet is that of the image as it was opened or reset. */
static void ensure_range(attempt *a, frame *f)
{
    if (f->range.known)
        return;
    const program *own = a->job.program;
    a->job.program = chores_program();
    const bool is_fixed = f->colors->layout.type == IMF_U8;
    const display_range range =
        chores_measure_range(&a->job, is_fixed ? f->colors->layout : lend(a, f->colors, false));
    a->job.program = own;
    if (job_ok(&a->job))
        f->range = range;
}

static bool keeps_wanted_range(const step *s)
{
    return s->range_wanted && !(s->plan.range & IMF_RANGE_RESET);
}

static bool fetch_frame(attempt *a, const imf_image *image, int32_t index, frame *out)
{
    const pipeline_request *r = &a->pipeline->request;
    error *err = &a->job.err;
    const bool is_own = image == a->job.abi.in;
    input *file =
        image == a->job.abi.chain_input ? r->input : named_images_by_shape(r->images, image);
    if (!is_own && !file)
        return fail(err, IMF_ERR_FILTER, "imf_fetch: the image is not one of this job's");
    if (imf_slice_count(image) == 1)
        index = 0;
    if (index < 0 || index >= imf_slice_count(image))
        return fail(err, IMF_ERR_FILTER, "imf_fetch: there is no slice %d among %d", index,
                    imf_slice_count(image));

    a->upstream_failed = !(is_own ? step_produce(a->pipeline, step_index(a) - 1, index, out, err)
                                  : input_frame(file, index, out, err));
    return !a->upstream_failed;
}

static bool fetch(job *j, const imf_image *image, int32_t index, imf_buffer *colors,
                  imf_buffer *alpha)
{
    attempt *a = (attempt *)j;
    frame f;
    if (!fetch_frame(a, image, index, &f))
        return false;
    if (a->step->plan.whole_stack && image == j->abi.in && !a->has_fetched) {
        if (keeps_wanted_range(a->step))
            ensure_range(a, &f);
        *a->in = (frame){.range = f.range, .facts.range = f.facts.range};
        a->has_fetched = true;
    }
    *colors = lend(a, f.colors, false);
    if (alpha)
        *alpha = lend(a, f.alpha, false);
    frame_release(&f);
    return job_ok(j);
}

static bool add_rows(job *j, const imf_cell *cells, int64_t rows)
{
    attempt *a = (attempt *)j;
    table_writer *table = &a->pipeline->table;
    if (!(j->abi.wants & IMF_WANT_TABLE) || !table->out)
        return true;
    for (int64_t i = 0; i < rows; i++)
        if (a->rows_seen++ >= a->rows_to_skip)
            table_put_row(table, j->abi.slice, cells + i * j->filter->column_count);
    return true;
}

static uint32_t wants_of(const pipeline *p, const step *s)
{
    const bool makes_table = p->table_pass && s - p->steps == p->request.chain->table_step;
    const bool stores_range = p->outputs.sink && p->outputs.sink->stores_range;
    return (makes_table ? IMF_WANT_TABLE : 0) |
           (!makes_table || (p->outputs.wants & IMF_WANT_IMAGE) ? IMF_WANT_IMAGE : 0) |
           (s->range_wanted || stores_range ? IMF_WANT_RANGE : 0);
}

static void begin_job(attempt *a, queue *q, int32_t index)
{
    static const job_services services = {fetch, add_rows, NULL};
    const step *s = a->step;
    job *j = &a->job;
    job_init(j, s->setup.filter, s->setup.abi.params, s->setup.host_memory);
    j->abi = s->setup.abi;
    j->setup = &s->setup;
    j->abi.wants = wants_of(a->pipeline, s);
    j->abi.slice = index;
    j->abi.device = q->device->kind;
    j->abi.max_shared_bytes = q->device->gpu.max_shared_bytes;
    j->program = chores_program();
    j->cancel = a->pipeline->request.cancel;
    j->queue = q;
    j->services = &services;
}

static pixels *new_pixels(attempt *a, int32_t depth)
{
    const imf_image *shape = &a->step->out.shape;
    job *j = &a->job;
    return job_ok(j)
               ? pixels_new(j->queue, shape->type, shape->width, shape->height, depth, &j->err)
               : NULL;
}

static void check_input(attempt *a)
{
    const step *s = a->step;
    const uint32_t accepts = s->filter->abi.accepts;
    const bool needs_mask = (accepts & IMF_MASK) && !(accepts & image_type_bit(&s->in->shape));
    if (needs_mask && !a->in->is_mask) {
        chores_require_mask(&a->job, lend(a, a->in->colors, false));
        a->in->is_mask = job_ok(&a->job);
    }
    if ((s->plan.range & IMF_RANGE_READ) || keeps_wanted_range(s))
        ensure_range(a, a->in);
}

static void call_filter(attempt *a, frame *out)
{
    const step *s = a->step;
    const imf_plan *plan = &s->plan;
    job *j = &a->job;
    const presentation how = {plan->layout, plan->as_float != 0};
    if (plan->output != IMF_OUTPUT_UNCHANGED) {
        out->colors = new_pixels(a, s->out.shape.colors);
        if (plan->alpha == IMF_ALPHA_WRITTEN && image_has_alpha(&s->out.shape))
            out->alpha = new_pixels(a, 1);
    }

    const imf_buffer dst = lend(a, out->colors, true), dst_alpha = lend(a, out->alpha, true);
    j->abi.src = chores_present(j, lend(a, a->in->colors, false), how);
    j->abi.src_alpha = chores_present(j, lend(a, plan->alpha ? a->in->alpha : NULL, false), how);
    j->abi.dst = chores_prepare(j, dst, how);
    j->abi.dst_alpha = chores_prepare(j, dst_alpha, how);
    j->abi.selection_mask = lend(a, s->selection ? s->selection->mask : NULL, false);
    if (plan->range & IMF_RANGE_READ) {
        j->abi.range_low = a->in->range.low;
        j->abi.range_high = a->in->range.high;
    }

    j->program = &s->filter->plugin->program;
    job_call_run(j);
    j->program = chores_program();

    chores_collect(j, j->abi.dst, dst, how);
    chores_collect(j, j->abi.dst_alpha, dst_alpha, how);
}

/* Gives the output what the filter did not write. */
static void pass_through(attempt *a, frame *out)
{
    const step *s = a->step;
    if (s->plan.output == IMF_OUTPUT_UNCHANGED) {
        *out = frame_share(a->in);
        if (!image_has_alpha(&s->out.shape)) {
            pixels_release(out->alpha);
            out->alpha = NULL;
        }
    } else if (image_has_alpha(&s->out.shape) && !out->alpha) {
        const bool converts = s->out.shape.type != s->in->shape.type;
        out->alpha = converts ? new_pixels(a, 1) : pixels_share(a->in->alpha);
        if (converts)
            chores_convert_alpha(&a->job, lend(a, out->alpha, true), lend(a, a->in->alpha, false));
    }
}

static void carry_range(attempt *a, frame *out)
{
    const step *s = a->step;
    const display_range set = a->job.facts.range;
    const bool resets = s->plan.range & IMF_RANGE_RESET;
    /* A stored range means something in the same type, or unscaled in float. */
    const bool still_holds = s->out.shape.type == s->in->shape.type || s->out.shape.type == IMF_F32;
    out->range = set.known || resets ? set : a->in->range;
    out->facts.range = set.known || resets || !still_holds ? set : a->in->facts.range;
}

static void put_back(attempt *a, pixels *written, pixels *original, bool shape)
{
    const selection *selected = a->step->selection;
    if (!written || !original || written == original)
        return;
    const imf_buffer dst = lend(a, written, true), src = lend(a, original, false);
    if (shape)
        chores_put_back_unselected(&a->job, dst, src, selected->bounds, a->job.abi.selection_mask);
    else
        chores_put_back_outside(&a->job, dst, src, selected->bounds);
}

static void finish_output(attempt *a, frame *out)
{
    const step *s = a->step;
    const bool confines = s->selection && s->plan.selection == IMF_SELECTION_CONFINES;
    const bool has_shape =
        s->selection && s->selection->mask && s->plan.selection <= IMF_SELECTION_SHAPE_ONLY;
    pass_through(a, out);
    carry_range(a, out);

    if (confines) {
        put_back(a, out->colors, a->in->colors, false);
        put_back(a, out->alpha, a->in->alpha, false);
    }
    if (has_shape) {
        /* ImageJ resets the range before it puts back what lies outside the shape. */
        if (s->range_wanted)
            ensure_range(a, out);
        put_back(a, out->colors, a->in->colors, true);
        put_back(a, out->alpha, a->in->alpha, true);
    }

    const bool is_mixed = confines || has_shape;
    if (s->plan.output == IMF_OUTPUT_MASK)
        out->is_mask = !is_mixed || a->in->is_mask;
    if (a->job.facts.palette_size && !is_mixed && image_type_bit(&s->out.shape) == IMF_RGB8) {
        out->facts.palette_size = a->job.facts.palette_size;
        memcpy(out->facts.palette, a->job.facts.palette, sizeof out->facts.palette);
    }
}

static bool keep_notes(pipeline *p, step *s, const job *j, error *err)
{
    if (j->note_count == 0)
        return true;
    step_outcome *outcome = &s->outcome;
    if (!outcome->notes)
        outcome->notes = arena_alloc(&p->memory, (size_t)outcome->slices, sizeof(slice_notes *));
    const size_t bytes = (size_t)j->note_count * sizeof(job_note);
    slice_notes *kept = arena_alloc(&p->memory, 1, sizeof *kept + bytes);
    if (!outcome->notes || !kept)
        return fail_memory(err);
    kept->count = j->note_count;
    memcpy(kept->notes, j->notes, bytes);
    outcome->notes[j->abi.slice] = kept;
    return true;
}

/* If so, no step will read this one's input on the host. */
static bool stays_on_gpu(const attempt *a)
{
    for (const step *s = a->step; s < a->pipeline->steps + a->pipeline->step_count; s++)
        if (!s->wants_gpu)
            return false;
    return true;
}

bool attempt_on(attempt *a, queue *q, int32_t index, frame *out, error *err)
{
    a->rows_to_skip = a->rows_seen;
    a->rows_seen = 0;
    begin_job(a, q, index);
    if (!a->step->plan.whole_stack)
        check_input(a);
    if (a->step->filter->abi.run)
        call_filter(a, out);
    if (job_ok(&a->job))
        finish_output(a, out);
    if (job_ok(&a->job) && out->colors != a->in->colors && stays_on_gpu(a))
        pixels_leave_host(a->in->colors);

    if (job_finish(&a->job, err) && keep_notes(a->pipeline, a->step, &a->job, err))
        return true;
    frame_release(out);
    return false;
}
