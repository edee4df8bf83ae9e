/* ImageJ's ThresholdAdjuster, then Thresholder's Convert to Mask. common/thresholds.h finds the
 * limits, and one kernel compares each sample with them. */
#include "../common/integers.h"
#include "../common/refusals.h"
#include "../common/thresholds.h"
#include "filters.h"

enum { UNSAID = -1 };

typedef struct threshold_params {
    int32_t method;
    bool dark;
    double lower, upper;
    bool reset;
    int32_t stack_histogram; /* true, false or UNSAID */
} threshold_params;

typedef struct threshold_state {
    sample_histogram stack;
    threshold_limits stack_limits;
} threshold_state;

static const imf_param params[] = {
    {IMF_CHOICE(threshold_params, method), .choices = THRESHOLD_METHODS,
     .help = "How the level is chosen from the histogram"},
    {IMF_BOOL(threshold_params, dark), .initial = true,
     .help = "The background is dark, so the foreground is what looks lighter than the level"},
    {IMF_FLOAT(threshold_params, lower), .flags = IMF_OPTIONAL | IMF_MAY_BE_INFINITE,
     .help = "The least value of the foreground, in place of a method"},
    {IMF_FLOAT(threshold_params, upper), .flags = IMF_OPTIONAL | IMF_MAY_BE_INFINITE,
     .help = "The greatest value of the foreground, in place of a method"},
    {IMF_BOOL(threshold_params, reset), .initial = true,
     .help = "The bins of a 16-bit or float slice span its extremes; with false, which a recorded "
             "macro calls no-reset, they span the display range"},
    {IMF_BOOL(threshold_params, stack_histogram), .flags = IMF_OPTIONAL, .initial = UNSAID,
     .help = "Choose one level for all slices, from a histogram of them all; false if left out"},
};

static bool is_fixed(const threshold_params *p)
{
    return !isnan(p->lower) || !isnan(p->upper);
}

static imf_status validate(const imf_job *job)
{
    const threshold_params *p = job->params;
    if (is_fixed(p) && (p->method != THRESHOLD_DEFAULT || !p->dark))
        return imf_fail(job, IMF_ERR_USAGE,
                        "lower= and upper= fix the limits, so leave out method= and dark=");
    if (is_fixed(p) && (!p->reset || p->stack_histogram == true))
        return imf_fail(
            job, IMF_ERR_USAGE,
            "lower= and upper= fix the limits, so leave out reset= and stack-histogram=");
    if (p->lower > p->upper)
        return imf_fail(job, IMF_ERR_USAGE, "lower= is above upper=, so nothing is foreground");
    return IMF_OK;
}

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const threshold_params *p = job->params;
    threshold_state *state = job->state;
    const imf_status status = check_palette_decided(job, job->in);
    if (status != IMF_OK)
        return status;

    plan->output = IMF_OUTPUT_MASK;
    plan->out->type = IMF_U8;
    plan->selection = IMF_SELECTION_IGNORED;
    plan->range = IMF_RANGE_RESET;
    plan->flags = IMF_PLAN_REENTRANT | IMF_PLAN_PLANE_BY_PLANE;
    plan->work *= is_fixed(p) ? 0.3 : 1.5;
    if (p->stack_histogram == true)
        return plan_stack_histogram(job, plan, &state->stack);

    if (!p->reset && job->in->type != IMF_U8)
        plan->range |= IMF_RANGE_READ;
    if (!is_fixed(p) && p->stack_histogram == UNSAID && imf_slice_count(job->in) > 1)
        plan->unfit_for_volumes =
            "a level for each slice fills the empty ones with noise; give threshold "
            "stack-histogram=true for one level, or stack-histogram=false to keep one for each";
    return IMF_OK;
}

static threshold_rule rule_of(const imf_job *job)
{
    const threshold_params *p = job->params;
    return rule_for_background(job->in, p->method, p->dark);
}

static imf_status scan(const imf_job *job)
{
    threshold_state *state = job->state;
    const imf_status status = scan_stack_histogram(job, &state->stack);
    if (status == IMF_OK && ends_stack_histogram(job))
        state->stack_limits = stack_limits(&state->stack, rule_of(job));
    return status;
}

static bool has_level_for_each_plane(const imf_job *job)
{
    const threshold_params *p = job->params;
    return !is_fixed(p) && p->stack_histogram != true && (p->reset || job->in->type == IMF_U8);
}

/* A filter that reads the display range is given one slice at a time. */
static threshold_limits limits_of_all_planes(const imf_job *job)
{
    const threshold_params *p = job->params;
    const threshold_state *state = job->state;
    if (is_fixed(p))
        return fixed_limits(job->in, p->lower, p->upper);
    if (p->stack_histogram == true)
        return state->stack_limits;
    const sample_range shown = {(float)job->range_low, (float)job->range_high};
    return automatic_limits_in_range(job, selected_region(job), rule_of(job), shown);
}

static void note_limits(const imf_job *job, int32_t plane, threshold_limits used)
{
    imf_speak_of_plane(job, plane);
    if (!isnan(used.level))
        imf_note(job, "level", used.level);
    if (isfinite(used.lower))
        imf_note(job, "lower", used.lower - zero_sample(job->in));
    if (isfinite(used.upper))
        imf_note(job, "upper", used.upper - zero_sample(job->in));
}

static imf_status mask_all_planes(const imf_job *job, threshold_limits used)
{
    const imf_status status = imf_launch(job, "mask_between", imf_over(job->dst), job->src,
                                         job->dst, (float)used.lower, (float)used.upper);
    for (int32_t plane = 0; plane < job->src.depth; plane++)
        note_limits(job, plane, used);
    return status;
}

static imf_status mask_each_plane(const imf_job *job)
{
    const int32_t planes = job->src.depth;
    threshold_limits *used = imf_memory(job, planes * sizeof *used);
    float(*pairs)[2] = imf_memory(job, planes * sizeof *pairs);
    const imf_status status =
        automatic_limits_of_planes(job, selected_region(job), rule_of(job), used);
    if (status != IMF_OK)
        return status;
    if (planes == 1)
        return mask_all_planes(job, used[0]);

    for (int32_t plane = 0; plane < planes; plane++) {
        pairs[plane][0] = (float)used[plane].lower;
        pairs[plane][1] = (float)used[plane].upper;
    }
    imf_launch(job, "mask_planes_between", imf_over(job->dst), job->src, job->dst,
               imf_upload(job, IMF_F32, pairs, 2 * planes));
    for (int32_t plane = 0; plane < planes; plane++)
        note_limits(job, plane, used[plane]);
    return IMF_OK;
}

static imf_status run(const imf_job *job)
{
    if (has_level_for_each_plane(job))
        return mask_each_plane(job);
    return mask_all_planes(job, limits_of_all_planes(job));
}

const imf_filter threshold_filter = {
    .name = "threshold",
    .summary = "Make a mask of the foreground, by an automatic or a fixed threshold",
    .category = "Thresholding",
    .keywords = "binarize, binarise, segment, mask, auto threshold",
    .imagej = "Image > Adjust > Threshold; Process > Binary > Make Binary; Process > Binary > "
              "Convert to Mask",
    .description =
        "A method chooses a level in a histogram of 256 bins, which for a 16-bit or float image "
        "span its least to its greatest value. The histogram is of the selection if there is one, "
        "and each slice gets its own level unless stack-histogram is true. -v and the report give "
        "the level, and the foreground's limits; passing those as lower= and upper= makes the same "
        "mask. Limits are stored values, whatever the intensity calibration, and either may be "
        "given alone. NaN is background.",
    .example = "method=otsu",
    .accepts = IMF_GRAY,
    IMF_PARAMS(threshold_params, params),
    .state_size = sizeof(threshold_state),
    .validate = validate,
    .setup = setup,
    .run = run,
    .scan = scan,
};
