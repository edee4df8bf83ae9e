#include "graph/attempt.h"

#include "graph/call_job.h"
#include "graph/pixel_ops.h"
#include "graph/range.h"
#include "graph/roi_selection.h"
#include "graph/table.h"

#include <string.h>

static bool is_all_masks(const call_input *input)
{
    for (int32_t i = 0; i < input->count; i++)
        if (!input->frames[i].is_mask)
            return false;
    return true;
}

static void require_mask(call_job *cj, frame *src)
{
    const node *n = cj->call->node;
    const uint32_t accepts = n->filter->abi.accepts;
    const bool needs_mask = (accepts & IMF_MASK) && !(accepts & image_type_bit(node_input(n)));
    if (!needs_mask || src->is_mask)
        return;
    pixel_ops_require_mask(&cj->job, call_job_lend(cj, src->colors, false));
    src->is_mask = job_ok(&cj->job);
    for (int32_t i = 0; i < cj->call->src->count; i++)
        cj->call->src->frames[i].is_mask = src->is_mask;
}

/* What the filter is given, as one frame; empty for a whole_stack filter. */
static frame gather_src(call_job *cj)
{
    const call_input *input = cj->call->src;
    if (!input)
        return (frame){0};
    frame src = input->count == 1
                    ? frame_share(input->frames)
                    : (frame){.colors = call_job_join(cj, input), .is_mask = is_all_masks(input)};
    require_mask(cj, &src);
    return src;
}

/* An empty mask leaves the bounds those of the whole image, with nothing selected in them. */
static void select_by_slice(call_job *cj)
{
    const node *n = cj->call->node;
    job *j = &cj->job;
    const call_input *input = &cj->call->inputs[n->selection_edge - n->edges];
    const imf_buffer drawn = call_job_lend(cj, input->frames->colors, false);
    j->abi.selection_mask = imf_alloc(&j->abi, IMF_U8, drawn.width, drawn.height, 1);
    const imf_rect bounds =
        pixel_ops_select(j, j->abi.selection_mask, drawn, image_zero(n->selection_edge->shape),
                         n->inverts_selection);
    if (bounds.width > 0)
        j->abi.selection = bounds;
}

static void give_rois(call_job *cj)
{
    const selection *selected = cj->call->node->selection;
    imf_job *abi = &cj->job.abi;
    if (selected->rois.count == 0)
        return;
    const imf_roi **rois = imf_memory(abi, (size_t)selected->rois.count * sizeof(imf_roi *));
    abi->rois = rois;
    const int32_t index = abi->slice / (cj->call->scan == NO_SCAN ? node_split(cj->call->node) : 1);
    abi->roi_count = rois ? selection_rois_on(selected, abi->in, index, rois) : 0;
}

static void give_selection(call_job *cj)
{
    const node *n = cj->call->node;
    if (n->selection_edge)
        select_by_slice(cj);
    if (!n->selection)
        return;
    cj->job.abi.selection_mask = call_job_lend(cj, n->selection->mask, false);
    give_rois(cj);
}

static view new_planes(call_job *cj, int32_t planes_per_slice)
{
    const imf_image *shape = &cj->call->node->info.shape;
    job *j = &cj->job;
    if (!job_ok(j))
        return (view){0};
    return view_new(j->queue, shape->type, shape->width, shape->height,
                    planes_per_slice * cj->call->count, &j->err);
}

static void call_filter(call_job *cj, const frame *src, const frame *out)
{
    const node *n = cj->call->node;
    job *j = &cj->job;
    const presentation how = {n->plan.layout, n->plan.as_float != 0};
    const imf_buffer src_colors =
        call_job_pick_color(cj, call_job_lend(cj, src->colors, false), j->abi.in->colors);
    const imf_buffer dst =
        call_job_pick_color(cj, call_job_lend(cj, out->colors, true), j->abi.out->colors);
    const imf_buffer dst_alpha = call_job_lend(cj, out->alpha, true);
    j->abi.src = pixel_ops_present(j, src_colors, how);
    if (n->plan.alpha)
        j->abi.src_alpha = pixel_ops_present(j, call_job_lend(cj, src->alpha, false), how);
    j->abi.dst = pixel_ops_prepare(j, dst, how);
    j->abi.dst_alpha = pixel_ops_prepare(j, dst_alpha, how);
    give_selection(cj);

    j->program = &n->filter->plugin->program;
    if (cj->call->scan != NO_SCAN)
        job_call_scan(j);
    else
        job_call_run(j);
    j->program = pixel_ops_program();

    pixel_ops_collect(j, j->abi.dst, dst, how);
    pixel_ops_collect(j, j->abi.dst_alpha, dst_alpha, how);
}

static void call_for_each_color(call_job *cj, const frame *src, const frame *out)
{
    job *j = &cj->job;
    for (j->abi.color = 0; j->abi.color < j->abi.in->colors && job_ok(j); j->abi.color++) {
        call_filter(cj, src, out);
        job_memory_release_all(&j->held);
    }
}

/* Gives the output the alpha that the filter did not write. */
static void pass_alpha(call_job *cj, const frame *src, frame *out)
{
    const imf_image *shape = &cj->call->node->info.shape;
    if (!image_has_alpha(shape) || out->alpha.pixels)
        return;
    if (shape->type == cj->job.abi.in->type) {
        out->alpha = view_share(src->alpha);
        return;
    }
    out->alpha = new_planes(cj, 1);
    pixel_ops_convert_alpha(&cj->job, call_job_lend(cj, out->alpha, true),
                            call_job_lend(cj, src->alpha, false));
}

static void put_back(call_job *cj, view written, view original, bool by_mask)
{
    if (!written.pixels || !original.pixels || written.pixels == original.pixels)
        return;
    job *j = &cj->job;
    const imf_buffer dst = call_job_lend(cj, written, true);
    const imf_buffer src = call_job_lend(cj, original, false);
    if (by_mask)
        pixel_ops_put_back_unselected(j, dst, src, j->abi.selection, j->abi.selection_mask);
    else
        pixel_ops_put_back_outside(j, dst, src, j->abi.selection);
}

static void finish_output(call_job *cj, const frame *src, frame *out)
{
    call *c = cj->call;
    const node *n = c->node;
    job *j = &cj->job;
    const bool confines = node_has_selection(n) && n->plan.selection == IMF_SELECTION_CONFINES;
    const bool has_shape =
        j->abi.selection_mask.data && n->plan.selection <= IMF_SELECTION_SHAPE_ONLY;
    pass_alpha(cj, src, out);
    if (confines) {
        put_back(cj, out->colors, src->colors, false);
        put_back(cj, out->alpha, src->alpha, false);
    }
    /* ImageJ resets the range before it puts back what lies outside the shape. */
    if (range_is_measured_early(n) && !j->facts.range.known)
        c->extremes = pixel_ops_measure_range(j, call_job_lend(cj, out->colors, false));
    if (has_shape) {
        put_back(cj, out->colors, src->colors, true);
        put_back(cj, out->alpha, src->alpha, true);
    }

    const bool is_mixed = confines || has_shape;
    if (n->plan.output == IMF_OUTPUT_MASK)
        out->is_mask = !is_mixed || src->is_mask;
    if (j->facts.palette_size && !is_mixed && image_type_bit(&n->info.shape) == IMF_RGB8) {
        out->colors.pixels->palette_size = j->facts.palette_size;
        memcpy(out->colors.pixels->palette, j->facts.palette, sizeof j->facts.palette);
    }
}

static void make_output(call_job *cj, const frame *src)
{
    const node *n = cj->call->node;
    frame *out = &cj->call->out;
    if (!node_passes_frames(n)) {
        out->colors = new_planes(cj, n->info.shape.colors);
        if (n->plan.alpha == IMF_ALPHA_WRITTEN && image_has_alpha(&n->info.shape))
            out->alpha = new_planes(cj, 1);
    }
    if (n->plan.volume)
        call_for_each_color(cj, src, out);
    else
        call_filter(cj, src, out);
    if (job_ok(&cj->job) && out->colors.pixels)
        finish_output(cj, src, out);
}

bool attempt_call(call *c, queues *q, queue *on, error *err)
{
    call_job cj;
    call_job_begin(&cj, c, q, on);
    frame src = gather_src(&cj);
    if (c->scan != NO_SCAN)
        call_filter(&cj, &src, &(frame){0});
    else if (node_runs_code(c->node))
        make_output(&cj, &src);
    frame_release(&src);

    c->is_done = call_job_finish(&cj, err);
    if (c->is_done)
        return true;
    frame_release(&c->out);
    for (int32_t i = 0; (cj.job.abi.wants & IMF_WANT_TABLE) && i < c->count; i++)
        table_drop_held(c->node->table, c->slices[i]);
    return false;
}
