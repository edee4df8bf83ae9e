/* Fiji's Auto Threshold. Unlike ImageJ's own, its histogram has a bin for each value from the least
 * to the greatest, so a level is a sample and needs no scaling. */
#include "../common/arrays.h"
#include "../common/integers.h"
#include "../common/refusals.h"
#include "filters.h"
#include "foreground.h"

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

/* Planes of at most this many pixels are counted together, in at most this many bins in all. */
enum { SMALL_PLANE = 512 * 512, MOST_BINS_AT_ONCE = 1 << 23 };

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
    if (p->stack_histogram == true || (int64_t)job->in->width * job->in->height <= SMALL_PLANE)
        plan->flags |= IMF_PLAN_PLANE_BY_PLANE;
    return p->stack_histogram == true ? plan_stack_histogram(job, plan, &state->stack) : IMF_OK;
}

/* The counts of the values from `least` to `greatest`, and room for the methods to work in. */
typedef struct value_counts {
    int least, greatest;
    const uint64_t *counts;
    double *workspace;
} value_counts;

typedef struct used_values {
    int first, last, count;
} used_values;

static used_values find_used_values(value_counts h, int from, int to)
{
    used_values used = {0, 0, 0};
    for (int v = from; v <= to; v++) {
        if (h.counts[v - h.least]) {
            used.first = used.count++ ? used.first : v;
            used.last = v;
        }
    }
    return used;
}

/* The greatest sample of the lower class. */
static int choose_level(const imf_job *job, value_counts h)
{
    const auto_params *p = job->params;
    const int white = greatest_sample(job->in->type);
    const used_values all = find_used_values(h, h.least, h.greatest);
    if (all.count <= 2) /* a flat image has no foreground, and a mask keeps its own */
        return all.last - (all.count == 2);

    const used_values used = find_used_values(h, imf_max(all.first, p->ignore_black),
                                              imf_min(all.last, white - p->ignore_white));
    if (used.count == 1)
        return used.first;
    const int level = fiji_threshold_level(p->method, h.counts + (used.first - h.least),
                                           used.last - used.first + 1, h.workspace);
    return used.first + imf_clamp(level, -white - 1, white);
}

static threshold_limits choose_limits(const imf_job *job, value_counts h)
{
    const auto_params *p = job->params;
    const double level = choose_level(job, h) - zero_sample(job->in);
    threshold_limits limits =
        p->dark ? fixed_limits(job->in, level + 1, NAN) : fixed_limits(job->in, NAN, level);
    limits.level = level;
    return limits;
}

/* From a count for each value of the type, which is NULL after a failure. */
static imf_status choose_one_level(const imf_job *job, const uint64_t *counts,
                                   threshold_limits *limits)
{
    const int bins = value_count(job->in->type);
    double *workspace = imf_memory(job, sizeof(double) * DISTRIBUTION_ARRAYS * bins);
    if (!counts || !workspace)
        return IMF_ERR_MEMORY;
    *limits = choose_limits(job, (value_counts){0, bins - 1, counts, workspace});
    return IMF_OK;
}

typedef struct plane_levels {
    const imf_job *job;
    int least, bins;
    uint32_t *counts;  /* `bins` of them for each plane */
    uint64_t *widened; /* `bins` of them for each thread */
    double *workspaces;
    threshold_limits *limits;
} plane_levels;

static void choose_plane_level(void *context, int64_t plane, int32_t thread)
{
    const plane_levels *all = context;
    const uint32_t *counts = all->counts + plane * all->bins;
    const ptrdiff_t own = (ptrdiff_t)thread * all->bins;
    for (int bin = 0; bin < all->bins; bin++)
        all->widened[own + bin] = counts[bin];
    const value_counts h = {all->least, all->least + all->bins - 1, all->widened + own,
                            all->workspaces + own * DISTRIBUTION_ARRAYS};
    all->limits[plane] = choose_limits(all->job, h);
}

/* The bins span only the values that the planes use, so that a GPU has little to send back. */
static imf_status choose_each_level(const imf_job *job, threshold_limits *limits)
{
    const sample_range used = find_extremes(job, job->src);
    if (used.low > used.high)
        return job_status(job);
    const int bins = (int)(used.high - used.low) + 1;
    const int at_once = imf_min(job->src.depth, MOST_BINS_AT_ONCE / bins);
    const uint64_t thread_bins = (uint64_t)job->threads * bins;
    imf_buffer counts = imf_alloc(job, IMF_U32, bins, at_once, 1);
    plane_levels all = {
        .job = job,
        .least = (int)used.low,
        .bins = bins,
        .counts = imf_memory(job, sizeof(uint32_t) * bins * at_once),
        .widened = imf_memory(job, thread_bins * sizeof(uint64_t)),
        .workspaces = imf_memory(job, thread_bins * DISTRIBUTION_ARRAYS * sizeof(double)),
    };
    const imf_buffer mask = mask_or_dummy(job, job->selection_mask);
    imf_status status = IMF_OK;
    for (int first = 0; first < job->src.depth && status == IMF_OK; first += at_once) {
        counts.height = imf_min(at_once, job->src.depth - first);
        const imf_buffer planes = planes_from(job->src, first, counts.height);
        imf_fill(job, counts, 0);
        imf_launch(job, "count_plane_values", imf_over_size(1, 1, planes.depth), planes,
                   job->selection, mask, job->selection_mask.data != NULL, counts, all.least);
        imf_read(job, counts, all.counts);
        all.limits = limits + first;
        status = imf_parallel(job, planes.depth, choose_plane_level, &all);
    }
    return status;
}

static imf_status scan(const imf_job *job)
{
    auto_state *state = job->state;
    const imf_status status = scan_stack_histogram(job, &state->stack);
    if (status != IMF_OK || !ends_stack_histogram(job))
        return status;
    return choose_one_level(job, state->stack.counts, &state->stack_limits);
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
    const imf_status status =
        planes > 1 ? choose_each_level(job, limits)
                   : choose_one_level(job, count_values(job, selected_region(job)), limits);
    if (status != IMF_OK)
        return status;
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
