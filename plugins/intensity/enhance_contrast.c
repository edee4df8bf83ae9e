/* ImageJ's ContrastEnhancer. Both stretching and equalizing make a curve from a histogram, which
 * for an integer image is applied as a table. */
#include "../common/arrays.h"
#include "../common/lookup.h"
#include "equalize.h"
#include "filters.h"
#include "slice_limits.h"
#include "value_histograms.h"

typedef struct contrast_params {
    double saturated;
    bool normalize, equalize, stack_histogram;
} contrast_params;

/* What stack-histogram finds once for all slices. */
typedef struct contrast_state {
    sample_histogram stack;
    contrast_limits limits;
    void *equalizing_table;
} contrast_state;

static const imf_param params[] = {
    {IMF_FLOAT(contrast_params, saturated), .min = 0, .max = 100, .initial = 0.35, .unit = "%",
     .help = "How many of the pixels may become black or white, half each"},
    {IMF_BOOL(contrast_params, normalize),
     .help = "Stretch the pixels themselves, to the whole type or for floats to 0 to 1"},
    {IMF_BOOL(contrast_params, equalize),
     .help = "Equalize the histogram instead, weighting each count by its square root"},
    {IMF_BOOL(contrast_params, stack_histogram),
     .help = "Give all slices the same curve, from a histogram of them all"},
};

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const contrast_params *p = job->params;
    const imf_image *in = job->in;
    if (p->equalize && in->type == IMF_F32)
        return imf_fail(job, IMF_ERR_USAGE,
                        "equalize needs an integer image; add 'convert type=%s' before it",
                        in->colors == 1 ? "gray16" : "rgb16");
    if (p->equalize)
        plan->range = IMF_RANGE_RESET;
    else if (!p->normalize && !is_rgb8(in))
        plan->output = IMF_OUTPUT_UNCHANGED;
    if (p->equalize || in->type == IMF_F32)
        plan->selection = IMF_SELECTION_IGNORED; /* as in ImageJ */
    plan->flags = IMF_PLAN_REENTRANT;
    if (!p->equalize || counts_slices_together(in))
        plan->flags |= IMF_PLAN_JOINS_SLICES;
    plan->work *= 1.5;
    if (!p->stack_histogram)
        return IMF_OK;

    contrast_state *state = job->state;
    if (p->equalize)
        state->equalizing_table =
            imf_memory(job, (uint64_t)value_count(in->type) * imf_type_size(in->type));
    return plan_stack_histogram(job, plan, &state->stack);
}

static imf_status scan(const imf_job *job)
{
    const contrast_params *p = job->params;
    contrast_state *state = job->state;
    const imf_status status = scan_stack_histogram(job, &state->stack);
    if (status != IMF_OK || !ends_stack_histogram(job))
        return status;
    if (p->equalize)
        make_equalizing_table(state->stack.counts, job->in->type, state->equalizing_table);
    else
        state->limits = contrast_limits_of(&state->stack, p->saturated);
    return IMF_OK;
}

static imf_status equalize(const imf_job *job)
{
    const void *entries = ((const contrast_state *)job->state)->equalizing_table;
    if (!entries)
        return equalize_each_slice(job);
    const imf_type type = job->in->type;
    const imf_buffer table = imf_upload(job, type, entries, value_count(type));
    return imf_launch(job, "lookup", imf_over(job->dst), job->src, job->dst, table);
}

/* The limits of a call's slices: one for each, or if `count` is 1, for all. */
typedef struct call_limits {
    const contrast_limits *each;
    int32_t count;
} call_limits;

/* Gives the kernels a pair for each of `planes`, from slice `first` on. */
static imf_buffer upload_limits(const imf_job *job, call_limits limits, int32_t first,
                                int32_t planes)
{
    double(*pairs)[2] = imf_memory(job, planes * sizeof *pairs);
    for (int32_t z = 0; pairs && z < planes; z++) {
        const contrast_limits of_slice = limits.each[(first + z) % limits.count];
        pairs[z][0] = of_slice.found ? of_slice.low : NAN;
        pairs[z][1] = of_slice.found ? of_slice.high : NAN;
    }
    return imf_upload(job, IMF_F64, pairs, 2 * planes);
}

static void stretch_by_tables(const imf_job *job, call_limits limits, int levels)
{
    imf_buffer tables = imf_alloc(job, job->in->type, value_count(job->in->type), 1,
                                  imf_min(limits.count, most_tables_at_once(job)));
    for (int32_t first = 0; first < limits.count; first += tables.depth) {
        tables.depth = imf_min(tables.depth, limits.count - first);
        imf_launch(job, "stretch_tables", imf_over(tables), tables,
                   upload_limits(job, limits, first, tables.depth), levels);
        map_colors(job, "lookup", first, tables.depth, tables);
    }
}

static imf_status stretch(const imf_job *job, call_limits limits)
{
    const int32_t slices = job->slices.count;
    const int levels = is_rgb8(job->in) ? 256 : greatest_sample(job->in->type);
    if (job->in->type == IMF_F32)
        map_colors(job, "normalize_floats", 0, slices, upload_limits(job, limits, 0, slices));
    else if (limits.count > 1)
        stretch_by_tables(job, limits, levels);
    else if (limits.each->found)
        stretch_integers(job, job->src, job->dst, limits.each->low, limits.each->high, levels);
    else
        imf_copy(job, job->dst, job->src);
    return job_status(job);
}

static void report_limits(const imf_job *job, contrast_limits limits)
{
    const contrast_params *p = job->params;
    if (p->normalize)
        imf_set_range(job, 0, imf_white(job->in->type));
    if (!limits.found)
        return;
    imf_note(job, "lower", limits.low - zero_sample(job->in));
    imf_note(job, "upper", limits.high - zero_sample(job->in));
    if (!job->dst.data)
        imf_set_range(job, limits.low, limits.high);
}

static imf_status run(const imf_job *job)
{
    const contrast_params *p = job->params;
    if (p->equalize && p->normalize)
        imf_set_range(job, 0, imf_white(job->in->type));
    if (p->equalize)
        return equalize(job);

    call_limits limits = {&((const contrast_state *)job->state)->limits, 1};
    if (!p->stack_histogram)
        limits = (call_limits){find_limits_of_slices(job, p->saturated), job->slices.count};
    if (!limits.each)
        return job_status(job);
    for (int32_t i = 0; i < job->slices.count; i++) {
        imf_begin_plane(job, i * job->in->colors);
        report_limits(job, limits.each[i % limits.count]);
    }
    return job->dst.data ? stretch(job, limits) : IMF_OK;
}

const imf_filter enhance_contrast_filter = {
    .name = "enhance-contrast",
    .summary = "Stretch or equalize the histogram",
    .category = "Contrast and background",
    .keywords = "contrast, normalize, normalise, equalize, equalise, stretch, brightness",
    .imagej = "Process > Enhance Contrast",
    .description =
        "As in ImageJ, no pixel changes unless normalize or equalize is true, or the image is "
        "8-bit RGB: only the display range does, which a later `convert type=gray8` applies. "
        "Colour is judged by the mean of red, green and blue, and all three get the same curve.",
    .example = "saturated=0.35 normalize=true",
    IMF_PARAMS(contrast_params, params),
    .state_size = sizeof(contrast_state),
    .setup = setup,
    .run = run,
    .scan = scan,
};
