#include "../common/integers.h"
#include "../common/statistics.h"
#include "filters.h"
#include "threshold_methods.h"

#include "../common/find_extremes.h"

typedef struct threshold_params {
    int32_t method;
    bool dark;
    double lower, upper;
} threshold_params;

static const imf_param params[] = {
    {IMF_CHOICE(threshold_params, method), .choices = THRESHOLD_METHODS,
     .help = "How the level is chosen from the histogram"},
    {IMF_BOOL(threshold_params, dark), .initial = true,
     .help = "The background is dark, so the foreground is what lies above the level"},
    {IMF_FLOAT(threshold_params, lower), .flags = IMF_OPTIONAL | IMF_MAY_BE_INFINITE,
     .help = "The least value of the foreground, in place of a method"},
    {IMF_FLOAT(threshold_params, upper), .flags = IMF_OPTIONAL | IMF_MAY_BE_INFINITE,
     .help = "The greatest value of the foreground, in place of a method"},
};

/* Of the foreground, both included, as samples are held. */
typedef struct limits {
    double lower, upper;
} limits;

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
    if (p->lower > p->upper)
        return imf_fail(job, IMF_ERR_USAGE, "lower= is above upper=, so nothing is foreground");
    return IMF_OK;
}

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    plan->output = IMF_OUTPUT_MASK;
    plan->out->type = IMF_U8;
    plan->selection = IMF_SELECTION_IGNORED;
    plan->range = IMF_RANGE_RESET;
    plan->work *= is_fixed(job->params) ? 0.3 : 1.5;
    return IMF_OK;
}

static limits fixed_limits(const imf_job *job)
{
    const threshold_params *p = job->params;
    const int zero = zero_sample(job->in);
    return (limits){isnan(p->lower) ? -INFINITY : p->lower + zero,
                    isnan(p->upper) ? INFINITY : p->upper + zero};
}

/* ImageJ's way back from bins to values, which is not quite the inverse of the binning. */
static limits limits_of_bins(limits bins, imf_type type, sample_range range)
{
    const double low = range.low, high = range.high;
    if (low == high)
        return (limits){low, low};
    limits values = {low + bins.lower / 255 * (high - low), low + bins.upper / 255 * (high - low)};
    if (type != IMF_F32)
        values = (limits){floor(values.lower + 0.5), floor(values.upper + 0.5)};
    if (bins.lower == 0)
        values.lower = -INFINITY;
    if (bins.upper == 255)
        values.upper = INFINITY;
    return values;
}

static imf_status choose_limits(const imf_job *job, limits *chosen)
{
    const threshold_params *p = job->params;
    const imf_type type = job->in->type;
    sample_range range = {0, 255};
    binning bins = {.rule = BIN_EACH_VALUE};
    if (type != IMF_U8) {
        range = find_extremes(job, job->src);
        bins = (binning){scaling_to_bytes(type, range.low, range.high), BIN_SCALED};
    }
    const uint64_t *counts = count_bins(job, selected_region(job), bins);
    if (!counts)
        return IMF_ERR_MEMORY;

    const double level = threshold_level(p->method, counts);
    const limits foreground = p->dark ? (limits){fmin(level + 1, 255), 255} : (limits){0, level};
    *chosen = limits_of_bins(foreground, type, range);
    return imf_note(job, "level", level);
}

/* The limits that select the same samples and that a float holds exactly. */
static limits limits_for_type(limits wanted, imf_type type)
{
    if (type == IMF_F32)
        return (limits){(float)wanted.lower, (float)wanted.upper};
    const double most = greatest_sample(type);
    return (limits){fmin(fmax(ceil(wanted.lower), 0), most + 1),
                    fmax(fmin(floor(wanted.upper), most), -1)};
}

static imf_status run(const imf_job *job)
{
    limits wanted = fixed_limits(job);
    const imf_status status = is_fixed(job->params) ? IMF_OK : choose_limits(job, &wanted);
    if (status != IMF_OK)
        return status;

    const limits used = limits_for_type(wanted, job->in->type);
    if (isfinite(used.lower))
        imf_note(job, "lower", used.lower - zero_sample(job->in));
    if (isfinite(used.upper))
        imf_note(job, "upper", used.upper - zero_sample(job->in));
    return imf_launch(job, "mask_between", imf_over(job->dst), job->src, job->dst,
                      (float)used.lower, (float)used.upper);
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
        "span its least to its greatest value. Each slice gets its own level, from the selection "
        "if there is one. -v and the report give the level, and the foreground's limits in the "
        "image's own values; passing those as lower= and upper= makes the same mask. Either limit "
        "may be given alone. NaN is background.",
    .example = "method=otsu",
    .accepts = IMF_GRAY,
    IMF_PARAMS(threshold_params, params),
    .validate = validate,
    .setup = setup,
    .run = run,
};
