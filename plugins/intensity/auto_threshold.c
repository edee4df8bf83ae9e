/* Fiji's Auto Threshold. Unlike ImageJ's own, its histogram has a bin for each value from the least
 * to the greatest, so a level is a sample and needs no scaling. */
#include "../common/arrays.h"
#include "../common/integers.h"
#include "../common/refusals.h"
#include "filters.h"
#include "foreground.h"
#include "value_histograms.h"

typedef struct auto_params {
    int32_t method;
    bool dark, ignore_black, ignore_white;
    int32_t stack_histogram; /* true, false or LEFT_OUT */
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
    if (p->stack_histogram == LEFT_OUT && imf_slice_count(job->in) > 1)
        plan->unfit_for_volumes = LEVEL_FOR_EACH_SLICE("auto-threshold");
    if (p->stack_histogram == true || counts_slices_together(job->in))
        plan->flags |= IMF_PLAN_PLANE_BY_PLANE;
    return p->stack_histogram == true ? plan_stack_histogram(job, plan, &state->stack) : IMF_OK;
}

/* Counts the used bins, but no more than 3. */
static int count_used(const bin_counts *h)
{
    int used = 0;
    for (int bin = 0; bin < h->bins && used < 3; bin++)
        used += count_in_bin(h, bin) > 0;
    return used;
}

/* Drops the bins outside `first` to `last`, and then the empty ones at either end. Returns how many
 * went from the start. */
static int trim(bin_counts *h, int first, int last)
{
    while (last > first && count_in_bin(h, last) == 0)
        last--;
    while (first < last && count_in_bin(h, first) == 0)
        first++;
    h->counts = (const char *)h->counts + (ptrdiff_t)first * imf_type_size(h->type);
    h->bins = last - first + 1;
    return first;
}

/* Leaves the bins that a method is to see, or none if the level is plain without one. `least` is
 * the value of the first bin, and so is what is returned. */
static int prepare_request(const imf_job *job, level_request *request, int least)
{
    const auto_params *p = job->params;
    bin_counts *h = &request->histogram;
    const int used = count_used(h);
    least += trim(h, 0, h->bins - 1);
    if (used <= 2) { /* a flat image has no foreground, and a mask keeps its own */
        *request = (level_request){.level = h->bins - 1 - (used == 2)};
        return used ? least : 0;
    }
    const int white = greatest_sample(job->in->type) - least;
    least += trim(h, p->ignore_black && least == 0, imf_min(h->bins - 1, white - p->ignore_white));
    if (h->bins == 1)
        *request = (level_request){0};
    return least;
}

/* `level` is the greatest sample of the lower class. */
static threshold_limits limits_at(const imf_job *job, int level)
{
    const auto_params *p = job->params;
    const double value = level - zero_sample(job->in);
    threshold_limits limits =
        p->dark ? fixed_limits(job->in, value + 1, NAN) : fixed_limits(job->in, NAN, value);
    limits.level = value;
    return limits;
}

static imf_status choose_levels(const imf_job *job, const value_histograms *list,
                                threshold_limits *limits)
{
    const auto_params *p = job->params;
    const int white = greatest_sample(job->in->type);
    level_request *requests = imf_memory(job, list->count * sizeof *requests);
    int *least = imf_memory(job, list->count * sizeof *least);
    if (!requests || !least)
        return IMF_ERR_MEMORY;
    for (int32_t i = 0; i < list->count; i++) {
        requests[i] = (level_request){histogram_at(list, i), 0};
        least[i] = prepare_request(job, &requests[i], list->least);
    }
    const imf_status status = find_fiji_levels(job, p->method, requests, list->count);
    for (int32_t i = 0; i < list->count; i++)
        limits[i] = limits_at(job, least[i] + imf_clamp(requests[i].level, -white - 1, white));
    return status;
}

static imf_status scan(const imf_job *job)
{
    auto_state *state = job->state;
    const imf_status status = scan_stack_histogram(job, &state->stack);
    if (status != IMF_OK || !ends_stack_histogram(job))
        return status;
    const value_histograms all = one_histogram(state->stack.counts, job->in->type);
    return choose_levels(job, &all, &state->stack_limits);
}

static imf_status run(const imf_job *job)
{
    const auto_params *p = job->params;
    const auto_state *state = job->state;
    if (p->stack_histogram == true)
        return keep_foreground(job, &state->stack_limits, 1);

    const int32_t planes = job->src.depth;
    threshold_limits *limits = imf_memory(job, planes * sizeof *limits);
    if (!limits)
        return IMF_ERR_MEMORY;
    for (value_histograms some = {0}; count_more_slices(job, selected_region(job), &some);)
        choose_levels(job, &some, limits + some.first);
    if (job_status(job) != IMF_OK)
        return job_status(job);
    return keep_foreground(job, limits, planes);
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
