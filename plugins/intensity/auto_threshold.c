/* Fiji's Auto Threshold. Unlike ImageJ's own, its histogram has a bin for each value from the least
 * to the greatest, so a level is a sample and needs no scaling. */
#include "../common/integers.h"
#include "../common/refusals.h"
#include "filters.h"
#include "foreground.h"

typedef struct auto_params {
    int32_t method;
    bool dark, ignore_black, ignore_white;
    int32_t stack_histogram; /* true, false or UNSAID */
} auto_params;

typedef struct auto_state {
    sample_histogram stack;
    threshold_limits stack_limits;
} auto_state;

static const imf_param params[] = {
    {IMF_CHOICE(auto_params, method), .choices = FIJI_THRESHOLD_METHODS,
     .help = "How the level is chosen from the histogram. As in Fiji, 32-bit products overflow in "
             "moments if the values span more than 1,291, and in minerror on most large or 16-bit "
             "images, which spoils the level. A method that finds none puts it below every pixel"},
    {IMF_BOOL(auto_params, dark), .initial = true,
     .help = "The foreground is the values above the level. As in Fiji, an inverting lookup table "
             "does not change that"},
    {IMF_BOOL(auto_params, ignore_black), .help = "Leave 0 out of the histogram"},
    {IMF_BOOL(auto_params, ignore_white), .help = "Leave 255, or 65535, out of the histogram"},
    {STACK_HISTOGRAM(auto_params)},
};

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const auto_params *p = job->params;
    auto_state *state = job->state;
    const imf_status status = check_palette_decided(job, job->in);
    if (status != IMF_OK)
        return status;

    plan->output = IMF_OUTPUT_MASK;
    plan->out->type = IMF_U8;
    plan->selection = IMF_SELECTION_IGNORED;
    plan->range = IMF_RANGE_RESET;
    plan->flags = IMF_PLAN_REENTRANT;
    if (p->stack_histogram == UNSAID && imf_slice_count(job->in) > 1)
        plan->unfit_for_volumes = LEVEL_FOR_EACH_SLICE("auto-threshold");
    if (p->stack_histogram != true)
        return IMF_OK;
    plan->flags |= IMF_PLAN_PLANE_BY_PLANE;
    return plan_stack_histogram(job, plan, &state->stack);
}

typedef struct used_bins {
    int first, last, count;
} used_bins;

static used_bins find_used_bins(const uint64_t *counts, int from, int to)
{
    used_bins used = {0, 0, 0};
    for (int bin = from; bin <= to; bin++) {
        if (counts[bin]) {
            used.first = used.count++ ? used.first : bin;
            used.last = bin;
        }
    }
    return used;
}

/* The greatest sample of the lower class. After a failure it means nothing. */
static int choose_level(const imf_job *job, const uint64_t *counts)
{
    const auto_params *p = job->params;
    const int white = greatest_sample(job->in->type);
    const used_bins all = find_used_bins(counts, 0, white);
    if (all.count <= 2) /* a flat image has no foreground, and a mask keeps its own */
        return all.last - (all.count == 2);

    const used_bins used = find_used_bins(counts, imf_max(all.first, p->ignore_black),
                                          imf_min(all.last, white - p->ignore_white));
    const int bins = used.last - used.first + 1;
    double *workspace = imf_memory(job, sizeof(double) * DISTRIBUTION_ARRAYS * bins);
    if (bins == 1 || !workspace)
        return used.first;
    const int level = fiji_threshold_level(p->method, counts + used.first, bins, workspace);
    return used.first + imf_clamp(level, -white - 1, white);
}

static threshold_limits choose_limits(const imf_job *job, const uint64_t *counts)
{
    const auto_params *p = job->params;
    const double level = choose_level(job, counts) - zero_sample(job->in);
    threshold_limits limits =
        p->dark ? fixed_limits(job->in, level + 1, NAN) : fixed_limits(job->in, NAN, level);
    limits.level = level;
    return limits;
}

static imf_status scan(const imf_job *job)
{
    auto_state *state = job->state;
    const imf_status status = scan_stack_histogram(job, &state->stack);
    if (status == IMF_OK && ends_stack_histogram(job))
        state->stack_limits = choose_limits(job, state->stack.counts);
    return status;
}

static imf_status run(const imf_job *job)
{
    const auto_params *p = job->params;
    const auto_state *state = job->state;
    if (p->stack_histogram == true)
        return keep_foreground(job, &state->stack_limits, 1);
    const uint64_t *counts = count_values(job, selected_region(job));
    if (!counts)
        return IMF_ERR_MEMORY;
    const threshold_limits limits = choose_limits(job, counts);
    return keep_foreground(job, &limits, 1);
}

const imf_filter auto_threshold_filter = {
    .name = "auto-threshold",
    .summary = "Make a mask of the foreground, from a histogram with a bin for every value",
    .category = "Thresholding",
    .keywords = "binarize, binarise, segment, mask, fiji",
    .imagej = "Image > Adjust > Auto Threshold",
    .description =
        "Fiji's command, whose levels differ from those of `threshold`: a 16-bit image is not "
        "reduced to 256 bins. The histogram is of the selection if there is one, and each slice "
        "gets its own level unless stack-histogram is true. An image of two values is split "
        "between them. -v and the report give the level, the greatest value below the split.",
    .example = "method=otsu",
    .accepts = IMF_GRAY8 | IMF_GRAY16,
    IMF_PARAMS(auto_params, params),
    .state_size = sizeof(auto_state),
    .setup = setup,
    .run = run,
    .scan = scan,
};
