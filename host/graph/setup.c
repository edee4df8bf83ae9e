#include "graph/setup.h"

#include "base/log.h"
#include "base/parallel.h"
#include "base/wording.h"
#include "graph/mask_advice.h"
#include "graph/reads.h"

enum { MAX_SCANS = 10000 };

/* The accepted type that loses least: the same colours if possible, then the nearest depth. */
static uint32_t nearest_type(uint32_t accepts, const imf_image *shape)
{
    imf_image candidate = *shape;
    for (int colors = 0; colors < 2; colors++, candidate.colors = 4 - candidate.colors) {
        for (candidate.type = shape->type; candidate.type <= IMF_F32; candidate.type++)
            if (accepts & image_type_bit(&candidate))
                return image_type_bit(&candidate);
        for (candidate.type = shape->type; candidate.type >= IMF_U8; candidate.type--)
            if (accepts & image_type_bit(&candidate))
                return image_type_bit(&candidate);
    }
    return IMF_MASK;
}

static bool check_accepts(const filter *f, const imf_image *shape, error *err)
{
    const uint32_t accepts = f->abi.accepts, type = image_type_bit(shape);
    if ((accepts & type) || ((accepts & IMF_MASK) && type == IMF_GRAY8))
        return true;

    const uint32_t nearest = nearest_type(accepts, shape);
    const bool needs_gray = shape->colors > 1 && !(nearest & IMF_RGB);
    if (needs_gray && (shape->flags & IMF_IMAGE_UNDECIDED_PALETTE))
        return fail(err, IMF_ERR_USAGE,
                    "it takes a gray image, and the file has a palette; give %s if "
                    "it holds labels, or for a picture %s and 'convert type=gray8'",
                    option_wording()->palette_indices, option_wording()->palette_colors);
    if (nearest == IMF_MASK)
        return fail(err, IMF_ERR_USAGE, "it takes a mask, not %s; %s", image_type_name(type),
                    mask_advice_for_type(shape));
    /* Deep colour usually holds three dyes, which converting to gray would average. */
    if (needs_gray && shape->type != IMF_U8)
        return fail(err, IMF_ERR_USAGE, "it takes %s, not %s; add 'channel index=1' before it",
                    filter_accepted_names(f).text, image_type_name(type));
    return fail(err, IMF_ERR_USAGE, "it takes %s, not %s; add 'convert type=%s' before it",
                filter_accepted_names(f).text, image_type_name(type), image_type_name(nearest));
}

static bool same_size(const imf_image *a, const imf_image *b)
{
    return a->width == b->width && a->height == b->height;
}

static bool same_pixels(const imf_image *a, const imf_image *b)
{
    return same_size(a, b) && a->type == b->type && a->colors == b->colors;
}

static bool call_setup(node *n, const void *params, error *err)
{
    run *r = n->run;
    const imf_filter *f = &n->filter->abi;
    const imf_image *in = node_input(n);
    n->info = n->edges[0].from->info;
    const double samples = (double)in->width * in->height * in->colors;
    n->plan = (imf_plan){.struct_size = sizeof(imf_plan), .out = &n->info.shape, .work = samples};

    job_init(&n->setup, f, params, &r->queues->devices->cpu->memory);
    imf_job *abi = &n->setup.abi;
    abi->state = arena_alloc(&r->plan_memory, 1, f->state_size);
    abi->threads = parallel_threads();
    abi->in = in;
    abi->out = &n->info.shape;
    abi->chain_input = &r->input.node->info.shape;
    abi->has_selection = node_has_selection(n);
    abi->has_roi_list = r->chain->steps[n->step].lists_rois && n->selection;
    abi->selection = n->selection ? n->selection->bounds : (imf_rect){0, 0, in->width, in->height};
    if (!abi->state)
        return fail_memory(err);
    job_call_setup(&n->setup, &n->plan);
    n->lacks_estimate = n->plan.work == samples;
    if (job_ok(&n->setup))
        return true;
    return job_finish(&n->setup, err);
}

static bool has_valid_values(const imf_plan *plan)
{
    const uint32_t flags = IMF_PLAN_REENTRANT | IMF_PLAN_PLANE_BY_PLANE | IMF_PLAN_REARRANGES |
                           IMF_PLAN_DOUBLES | IMF_PLAN_JOINS_SLICES | IMF_PLAN_SPLITS;
    return (uint32_t)plan->output <= IMF_OUTPUT_MASK &&
           (uint32_t)plan->layout <= IMF_LAYOUT_INTERLEAVED &&
           (uint32_t)plan->alpha <= IMF_ALPHA_WRITTEN &&
           (uint32_t)plan->selection <= IMF_SELECTION_ENDS && !(plan->flags & ~flags) &&
           (uint32_t)plan->volume <= IMF_VOLUME_WHOLE && (uint32_t)plan->scans <= MAX_SCANS &&
           plan->reach >= 0;
}

/* Each of these gives what is wrong with a filter's plan, or NULL. */

static const char *volume_fault(const node *n)
{
    const imf_plan *plan = &n->plan;
    const imf_image *in = node_input(n), *out = &n->info.shape;
    if (plan->whole_stack || node_rearranges(n) || plan->layout != IMF_LAYOUT_PITCHED ||
        plan->alpha)
        return "volumes, with whole_stack, rearranging, another layout or alpha";
    if (out->colors != in->colors || out->channels != in->channels ||
        imf_slice_count(out) % volume_count(in) != 0)
        return "other colours, channels or frames than its volumes have";
    return NULL;
}

static const char *split_fault(const node *n)
{
    const imf_plan *plan = &n->plan;
    const imf_image *in = node_input(n), *out = &n->info.shape;
    if (plan->whole_stack || plan->volume || plan->layout != IMF_LAYOUT_PITCHED || plan->alpha)
        return "to split, with whole_stack, volumes, a layout or alpha";
    if (node_passes_frames(n) || out->channels <= in->channels ||
        out->channels % in->channels != 0 || out->depth != in->depth || out->frames != in->frames)
        return "to split, without several new channels for each";
    return NULL;
}

static const char *plan_fault(const node *n)
{
    const imf_plan *plan = &n->plan;
    const imf_filter *f = &n->filter->abi;
    const imf_image *in = node_input(n), *out = &n->info.shape;
    const double slices = (double)out->channels * out->depth * out->frames;
    if (!has_valid_values(plan))
        return "a value that the ABI does not have";
    if (out->type < IMF_U8 || out->type > IMF_F32 || (out->colors != 1 && out->colors != 3))
        return "an output that is not u8, u16 or f32, in 1 or 3 colours";
    if (out->width < 1 || out->height < 1 || out->channels < 1 || out->depth < 1 ||
        out->frames < 1 || slices > INT32_MAX)
        return "an empty output";

    const bool keeps_count = slices == imf_slice_count(in);
    if (!keeps_count && !plan->whole_stack && !node_rearranges(n) &&
        plan->volume != IMF_VOLUME_WHOLE && !(plan->flags & IMF_PLAN_SPLITS))
        return "another number of slices, without whole_stack";
    if (plan->output == IMF_OUTPUT_UNCHANGED &&
        (plan->whole_stack || !keeps_count || !same_pixels(in, out)))
        return "an unchanged output that differs from the input";
    if (node_rearranges(n) && (!f->needs || !same_pixels(in, out)))
        return "to rearrange, without needs() or into other pixels than the input's";
    if (!node_passes_frames(n) && !f->run)
        return "an output, and the filter has no run()";
    if (plan->scans && !f->scan)
        return "a scan, and the filter has no scan()";
    if (plan->output == IMF_OUTPUT_MASK && image_type_bit(out) != IMF_GRAY8)
        return "a mask that is not gray8";
    if (node_joins_slices(n) && (plan->volume || (plan->flags & IMF_PLAN_SPLITS)))
        return "to join slices, with volumes or splitting";
    if (plan->flags & IMF_PLAN_SPLITS)
        return split_fault(n);
    return plan->volume ? volume_fault(n) : NULL;
}

static bool alpha_can_pass(const node *n)
{
    if (!node_rearranges(n))
        return image_has_alpha(node_input(n)) && same_size(node_input(n), &n->info.shape) &&
               !n->plan.whole_stack && node_split(n) == 1 &&
               (!n->plan.volume || node_passes_frames(n));
    for (const edge *e = n->edges; e < n->edges + n->edge_count; e++)
        if (e != n->selection_edge && !image_has_alpha(e->shape))
            return false;
    return true;
}

static bool moves_slices(const node *n)
{
    for (int32_t i = 0; node_rearranges(n) && i < node_slices(n); i++)
        if (n->filter->abi.needs(&n->setup.abi, node_input(n), i).first != i)
            return true;
    return false;
}

/* Takes from the output what cannot come through the step. */
static void settle_output(node *n)
{
    imf_plan *plan = &n->plan;
    imf_image out = n->info.shape;
    if (plan->output == IMF_OUTPUT_VALUES || plan->output == IMF_OUTPUT_MASK)
        out.flags &= ~(uint32_t)(IMF_IMAGE_ALPHA | IMF_IMAGE_SIGNED);
    if (out.type != IMF_U16)
        out.flags &= ~(uint32_t)IMF_IMAGE_SIGNED;

    const bool writes_alpha = plan->alpha == IMF_ALPHA_WRITTEN && !node_passes_frames(n);
    if (image_has_alpha(&out) && !writes_alpha && !alpha_can_pass(n)) {
        log_line(LOG_NOTICE, "%s drops the alpha channel", n->filter->abi.name);
        out.flags &= ~(uint32_t)IMF_IMAGE_ALPHA;
    }
    n->info = image_info_derive(&n->edges[0].from->info, &out, plan->output);
    if (n->info.attachments[ATTACHMENT_SLICE_LABELS].count && moves_slices(n))
        n->info.attachments[ATTACHMENT_SLICE_LABELS] = (blob_list){0};
    n->outcome.slices = node_slices(n);
}

static void settle_selection(node *n)
{
    imf_plan *plan = &n->plan;
    const imf_image *in = node_input(n), *out = &n->info.shape;
    const bool can_put_back = same_pixels(in, out) && !plan->whole_stack && !plan->volume &&
                              node_split(n) == 1 && !node_passes_frames(n);
    if (!same_size(in, out))
        plan->selection = IMF_SELECTION_ENDS;
    else if (plan->selection != IMF_SELECTION_ENDS && !can_put_back)
        plan->selection = IMF_SELECTION_IGNORED;
}

static read_pattern pattern_of(const node *n, const edge *e)
{
    const bool is_input = e == n->edges;
    const bool takes_any_slices = n->plan.whole_stack || node_rearranges(n);
    if (n->plan.volume)
        return e->matches_input ? READS_MATCHING : READS_UNKNOWN;
    if (is_input && !takes_any_slices)
        return READS_MATCHING;
    if (n->filter->abi.needs && e != n->selection_edge)
        return READS_DECLARED;
    const bool has_partner =
        e->matches_input && node_slices(n) / node_split(n) == imf_slice_count(node_input(n));
    if (!is_input && (has_partner || imf_slice_count(e->shape) == 1))
        return READS_MATCHING;
    return READS_UNKNOWN;
}

static bool settle_edges(node *n, error *err)
{
    for (edge *e = n->edges; e < n->edges + n->edge_count; e++) {
        e->pattern = pattern_of(n, e);
        if (e->from->unfit_for_volumes && node_slices(n) > 1)
            n->unfit_for_volumes = e->from->unfit_for_volumes;
        if (e->from->unfit_for_volumes && n->plan.volume)
            return fail(err, IMF_ERR_USAGE, "%s", e->from->unfit_for_volumes);
    }
    if (n->plan.unfit_for_volumes)
        n->unfit_for_volumes = n->plan.unfit_for_volumes;

    /* The selection's edge is the last. No slice of the mask is this filter's to use. */
    const edge *mask = n->selection_edge;
    if (mask && n->plan.selection != IMF_SELECTION_ENDS &&
        (n->plan.volume || node_rearranges(n) || mask->pattern == READS_UNKNOWN)) {
        n->selection_edge = NULL;
        n->edge_count--;
    }
    return true;
}

bool setup_node(node *n, const void *params, error *err)
{
    if (!check_accepts(n->filter, node_input(n), err) || !call_setup(n, params, err))
        return false;
    if (plan_fault(n))
        return fail(err, IMF_ERR_FILTER, "its setup() planned %s", plan_fault(n));
    settle_output(n);
    settle_selection(n);

    const imf_image *out = &n->info.shape;
    if ((int64_t)out->width * out->height > read_max_pixels(&n->run->options.read))
        return fail(err, IMF_ERR_USAGE,
                    "its output, %d x %d, would have more pixels than %s allows", out->width,
                    out->height, option_wording()->max_pixels);
    return settle_edges(n, err);
}
