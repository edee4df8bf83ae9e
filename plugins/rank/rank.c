/* ImageJ's RankFilters: a statistic of the samples under a disc around each pixel.
 *
 * Extremes and sums grow the disc column by column, in time proportional to the radius
 * (rank/fold.h). Medians come from sorting networks for small discs (rank/network.h), and for large
 * ones from sorting each tile once (rank/sorted_tiles.h). */
#include "../common/integers.h"
#include "discs.h"
#include "filters.h"
#include "medians.h"

typedef struct rank_params {
    double radius, threshold;
    int32_t which;
} rank_params;

enum { BRIGHT, DARK };

static const imf_param window_params[] = {{DISC_RADIUS(rank_params, DISC_MAX_REACH)}};
static const imf_param median_params[] = {{DISC_RADIUS(rank_params, MEDIAN_MAX_RADIUS)}};
static const imf_param outlier_params[] = {
    {DISC_RADIUS(rank_params, MEDIAN_MAX_RADIUS)},
    {IMF_FLOAT(rank_params, threshold), .min = 0, .max = IMF_FLOAT_MAX, .initial = 50,
     .help = "How far from the median, in sample values, a pixel may lie and stay"},
    {IMF_CHOICE(rank_params, which), .choices = "bright|dark",
     .help = "Whether outliers are above the median or below it"},
};

static disc window_of(const imf_job *job)
{
    const rank_params *p = job->params;
    return disc_of_radius(p->radius);
}

static imf_status setup_min_max(const imf_job *job, imf_plan *plan)
{
    plan->work *= extreme_work(window_of(job), job->in->type);
    plan->flags = IMF_PLAN_PLANE_BY_PLANE;
    return IMF_OK;
}

static imf_status run_min(const imf_job *job)
{
    return filter_by_extreme(job, job->src, job->dst, job->selection, window_of(job), false);
}

static imf_status run_max(const imf_job *job)
{
    return filter_by_extreme(job, job->src, job->dst, job->selection, window_of(job), true);
}

static imf_status setup_mean(const imf_job *job, imf_plan *plan)
{
    plan->work *= mean_work(window_of(job), job->in->type);
    plan->flags = IMF_PLAN_PLANE_BY_PLANE;
    return IMF_OK;
}

static imf_status setup_variance(const imf_job *job, imf_plan *plan)
{
    setup_mean(job, plan);
    plan->work *= 3;
    plan->flags = IMF_PLAN_JOINS_SLICES; /* which filter_and_fit_range needs */
    return IMF_OK;
}

static imf_status run_mean(const imf_job *job)
{
    return filter_by_moment(job, job->src, job->dst, job->selection, window_of(job), false);
}

static imf_status find_variance(const imf_job *job)
{
    return filter_by_moment(job, job->src, job->dst, job->selection, window_of(job), true);
}

static imf_status run_variance(const imf_job *job)
{
    return filter_and_fit_range(job, find_variance);
}

static imf_status setup_median(const imf_job *job, imf_plan *plan)
{
    plan->work *= median_work(window_of(job), job->in->type);
    plan->flags = IMF_PLAN_PLANE_BY_PLANE;
    return IMF_OK;
}

static imf_status run_median(const imf_job *job)
{
    return filter_by_median(job, job->selection, window_of(job));
}

static imf_status run_remove_outliers(const imf_job *job)
{
    const rank_params *p = job->params;
    const bool removes_high = (p->which == BRIGHT) != has_inverting_lut(job->in);
    run_median(job);
    return imf_launch(job, "keep_inliers", imf_over_rect(job->selection, job->src.depth), job->src,
                      job->dst, removes_high ? -1.0f : 1.0f, (float)p->threshold);
}

static const imf_filter mean = {
    .name = "mean",
    .summary = "Replace each pixel by the mean of a round window",
    .category = "Smoothing",
    .keywords = "blur, average",
    .imagej = "Process > Filters > Mean",
    .example = "radius=2",
    IMF_PARAMS(rank_params, window_params),
    .setup = setup_mean,
    .run = run_mean,
};

static const imf_filter median = {
    .name = "median",
    .summary = "Replace each pixel by the median of a round window",
    .category = "Smoothing",
    .keywords = "denoise, noise, salt and pepper",
    .imagej = "Process > Filters > Median; Process > Noise > Despeckle (radius=1)",
    .description = "Removes noise and keeps edges. In a float image NaN stays, and is left out of "
                   "its neighbours' windows.",
    .example = "radius=2",
    IMF_PARAMS(rank_params, median_params),
    .setup = setup_median,
    .run = run_median,
};

static const imf_filter minimum = {
    .name = "min",
    .summary = "Replace each pixel by the least value in a round window",
    .category = "Smoothing",
    .keywords = "gray erosion, morphology",
    .imagej = "Process > Filters > Minimum",
    .description = "Grayscale erosion: bright objects shrink. NaN is left out.",
    .example = "radius=2",
    IMF_PARAMS(rank_params, window_params),
    .setup = setup_min_max,
    .run = run_min,
};

static const imf_filter maximum = {
    .name = "max",
    .summary = "Replace each pixel by the greatest value in a round window",
    .category = "Smoothing",
    .keywords = "gray dilation, morphology",
    .imagej = "Process > Filters > Maximum",
    .description = "Grayscale dilation: bright objects grow. NaN is left out.",
    .example = "radius=2",
    IMF_PARAMS(rank_params, window_params),
    .setup = setup_min_max,
    .run = run_max,
};

static const imf_filter variance = {
    .name = "variance",
    .summary = "Replace each pixel by the variance of a round window",
    .category = "Sharpening and edges",
    .keywords = "texture",
    .imagej = "Process > Filters > Variance",
    .description = "Brings out edges and texture. The result keeps the image's type, so it stops "
                   "at 255 or 65535; put convert type=gray32 first for the full values.",
    .example = "radius=2",
    IMF_PARAMS(rank_params, window_params),
    .setup = setup_variance,
    .run = run_variance,
};

static const imf_filter remove_outliers = {
    .name = "remove-outliers",
    .summary = "Replace pixels far from the median of a round window by that median",
    .category = "Smoothing",
    .keywords = "hot pixels, denoise, noise",
    .imagej = "Process > Noise > Remove Outliers",
    .description = "Removes hot or dead pixels, and leaves the others as they are.",
    .example = "radius=2 threshold=50 which=bright",
    IMF_PARAMS(rank_params, outlier_params),
    .setup = setup_median,
    .run = run_remove_outliers,
};

IMF_PLUGIN("1.0", &mean, &median, &minimum, &maximum, &variance, &remove_outliers, &top_hat_filter,
           &local_threshold_filter);
