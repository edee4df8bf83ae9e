/* ImageJ's ThresholdAdjuster, then Thresholder's Convert to Mask or ImageMath's NaN Background.
 * common/thresholds.h finds the limits, and one kernel compares each sample with them. */
#include "../common/refusals.h"
#include "filters.h"
#include "foreground.h"

typedef struct threshold_params {
    int32_t method;
    bool dark;
    double lower, upper;
    bool reset;
    int32_t stack_histogram; /* true, false or LEFT_OUT */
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
    {STACK_HISTOGRAM(threshold_params)},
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

static imf_status plan_limits(const imf_job *job, imf_plan *plan, const char *unfit_for_volumes)
{
    const threshold_params *p = job->params;
    threshold_state *state = job->state;
    const imf_status status = check_palette_decided(job, job->in);
    if (status != IMF_OK)
        return status;

    plan->selection = IMF_SELECTION_IGNORED;
    plan->range = IMF_RANGE_RESET;
    plan->flags = IMF_PLAN_REENTRANT | IMF_PLAN_PLANE_BY_PLANE;
    plan->work *= is_fixed(p) ? 0.3 : 1.5;
    if (p->stack_histogram == true)
        return plan_stack_histogram(job, plan, &state->stack);

    if (!p->reset && job->in->type != IMF_U8)
        plan->range |= IMF_RANGE_READ;
    if (!is_fixed(p) && p->stack_histogram == LEFT_OUT && imf_slice_count(job->in) > 1)
        plan->unfit_for_volumes = unfit_for_volumes;
    return IMF_OK;
}

static imf_status setup_mask(const imf_job *job, imf_plan *plan)
{
    plan->output = IMF_OUTPUT_MASK;
    plan->out->type = IMF_U8;
    return plan_limits(job, plan, LEVEL_FOR_EACH_SLICE("threshold"));
}

static imf_status setup_nan_background(const imf_job *job, imf_plan *plan)
{
    return plan_limits(job, plan, LEVEL_FOR_EACH_SLICE("nan-background"));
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
        state->stack_limits = stack_limits(job, &state->stack, rule_of(job));
    return status;
}

static imf_status run(const imf_job *job)
{
    const threshold_params *p = job->params;
    if (p->stack_histogram == true)
        return keep_foreground(job, &((const threshold_state *)job->state)->stack_limits, 1);
    if (is_fixed(p)) {
        const threshold_limits fixed = fixed_limits(job->in, p->lower, p->upper);
        return keep_foreground(job, &fixed, 1);
    }
    const sample_range shown = {(float)job->range_low, (float)job->range_high};
    threshold_limits *used = imf_memory(job, job->src.depth * sizeof *used);
    const imf_status status =
        automatic_limits(job, selected_region(job), rule_of(job), p->reset ? NULL : &shown, used);
    if (status != IMF_OK)
        return status;
    return keep_foreground(job, used, job->src.depth);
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
    .setup = setup_mask,
    .run = run,
    .scan = scan,
};

const imf_filter nan_background_filter = {
    .name = "nan-background",
    .summary = "Set the background to NaN, which measurements leave out",
    .category = "Thresholding",
    .keywords = "ratio, exclude, mask",
    .imagej = "Process > Math > NaN Background",
    .description = "The background is what `threshold` would make black with the same parameters. "
                   "The foreground keeps its values.",
    .example = "method=otsu",
    .accepts = IMF_GRAY32,
    IMF_PARAMS(threshold_params, params),
    .state_size = sizeof(threshold_state),
    .validate = validate,
    .setup = setup_nan_background,
    .run = run,
    .scan = scan,
};
