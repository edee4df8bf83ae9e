/* ImageJ's Filters3D. The window is an ellipsoid, and those of its offsets that fall outside the
 * volume are dropped. These filters share neither window, edge nor formulas with RankFilters. */
#include "../common/arrays.h"
#include "extremes.h"
#include "medians.h"

#include "common/rounding.h"
#include "rank_3d/median.h"
#include "rank_3d/moments.h"

typedef struct rank_3d_params {
    double radius, radius_x, radius_y, radius_z;
} rank_3d_params;

static const imf_param params[] = {
    {IMF_FLOAT(rank_3d_params, radius), .unit = "voxels", .min = 0, .max = MAX_BALL_RADIUS,
     .initial = 2, .help = "Radius of the window; 1, 1.5, 2 and 3 give 7, 19, 33 and 123 voxels"},
    {IMF_FLOAT(rank_3d_params, radius_x), .flags = IMF_OPTIONAL, .unit = "voxels", .min = 0,
     .max = MAX_BALL_RADIUS, .help = "Radius along x; by default radius"},
    {IMF_FLOAT(rank_3d_params, radius_y), .flags = IMF_OPTIONAL, .unit = "voxels", .min = 0,
     .max = MAX_BALL_RADIUS, .help = "Radius along y; by default radius"},
    {IMF_FLOAT(rank_3d_params, radius_z), .flags = IMF_OPTIONAL, .unit = "voxels", .min = 0,
     .max = MAX_BALL_RADIUS, .help = "Radius along z; by default radius"},
};

static imf_status window_of_params(const imf_job *job, ball_window *window)
{
    const rank_3d_params *p = job->params;
    const along_axes radii = {p->radius_x, p->radius_y, p->radius_z};
    return make_window(job, fill_axes(radii, p->radius), window);
}

static imf_status validate_median(const imf_job *job)
{
    ball_window window;
    const imf_status status = window_of_params(job, &window);
    if (status != IMF_OK || window.shape.voxels <= MAX_MEDIAN_VOXELS)
        return status;
    return imf_fail(job, IMF_ERR_USAGE,
                    "the window has %d voxels, and may have %d at most; use a radius below 25",
                    window.shape.voxels, MAX_MEDIAN_VOXELS);
}

/* `voxel_work` is what each voxel of the window costs a sample, in nanoseconds. */
static imf_status plan_filter(const imf_job *job, imf_plan *plan, double voxel_work)
{
    ball_window *window = job->state;
    const imf_status status = window_of_params(job, window);
    plan->volume = IMF_VOLUME_PARTS;
    plan->reach = window->shape.reach_z;
    plan->flags = IMF_PLAN_REENTRANT;
    plan->range = IMF_RANGE_RESET;
    plan->work *= 0.5 + voxel_work * window->shape.voxels;
    return status;
}

static imf_status setup_median(const imf_job *job, imf_plan *plan)
{
    return plan_filter(job, plan, job->in->type == IMF_F32 ? 1.5 : 0.4);
}

static imf_status setup_mean(const imf_job *job, imf_plan *plan)
{
    return plan_filter(job, plan, 0.2);
}

static imf_status setup_min_max(const imf_job *job, imf_plan *plan)
{
    return plan_filter(job, plan, 0.015 * imf_type_size(job->in->type));
}

static imf_status setup_variance(const imf_job *job, imf_plan *plan)
{
    plan->out->type = IMF_F32;
    return plan_filter(job, plan, 0.4);
}

static imf_status run_median(const imf_job *job)
{
    return launch_medians(job, job->state);
}

static imf_status launch_moments(const imf_job *job, const char *kernel)
{
    const ball_window *window = job->state;
    const int strip = job->device == IMF_DEVICE_CPU ? CPU_MOMENT_STRIP : GPU_MOMENT_STRIP;
    const imf_buffer dst = job->dst;
    const imf_buffer rows = upload_records(job, window->rows, window->shape.row_count);
    return imf_launch(job, kernel,
                      imf_over_size(divide_up(dst.width, strip), dst.height, dst.depth), job->src,
                      dst, rows, shape_for_run(job, window));
}

static imf_status run_mean(const imf_job *job)
{
    return launch_moments(job, "mean_3d");
}

static imf_status run_variance(const imf_job *job)
{
    return launch_moments(job, "variance_3d");
}

static imf_status run_min(const imf_job *job)
{
    return launch_min_max(job, job->state, true);
}

static imf_status run_max(const imf_job *job)
{
    return launch_min_max(job, job->state, false);
}

#define ABOUT_WINDOW                                                                               \
    "The window is an ellipsoid whose radii are in voxels, whatever the calibration. Near the "    \
    "border it has fewer voxels. Each channel and time point is filtered alone."

#define RANK_3D_FILTER                                                                             \
    .category = "Volumes", .example = "radius=2 radius-z=1", .state_size = sizeof(ball_window),    \
    IMF_PARAMS(rank_3d_params, params)

static const imf_filter median_3d_filter = {
    .name = "median-3d",
    .summary = "Replace each voxel by the median of a ball around it",
    .keywords = "denoise, despeckle, volume",
    .imagej = "Process > Filters > Median 3D",
    .description = ABOUT_WINDOW,
    RANK_3D_FILTER,
    .validate = validate_median,
    .setup = setup_median,
    .run = run_median,
};

static const imf_filter mean_3d_filter = {
    .name = "mean-3d",
    .summary = "Replace each voxel by the mean of a ball around it",
    .keywords = "smooth, average, volume",
    .imagej = "Process > Filters > Mean 3D",
    .description = ABOUT_WINDOW,
    RANK_3D_FILTER,
    .setup = setup_mean,
    .run = run_mean,
};

static const imf_filter min_3d_filter = {
    .name = "min-3d",
    .summary = "Replace each voxel by the least in a ball around it",
    .keywords = "minimum, erode, volume",
    .imagej = "Process > Filters > Minimum 3D",
    .description = ABOUT_WINDOW,
    RANK_3D_FILTER,
    .setup = setup_min_max,
    .run = run_min,
};

static const imf_filter max_3d_filter = {
    .name = "max-3d",
    .summary = "Replace each voxel by the greatest in a ball around it",
    .keywords = "maximum, dilate, volume",
    .imagej = "Process > Filters > Maximum 3D",
    .description = ABOUT_WINDOW,
    RANK_3D_FILTER,
    .setup = setup_min_max,
    .run = run_max,
};

static const imf_filter variance_3d_filter = {
    .name = "variance-3d",
    .summary = "Replace each voxel by the variance of a ball around it",
    .keywords = "texture, volume",
    .imagej = "Process > Filters > Variance 3D",
    .description = ABOUT_WINDOW "\n\nThe result is gray32. As in ImageJ the squares are rounded to "
                                "floats, so it may be slightly negative.",
    RANK_3D_FILTER,
    .accepts = IMF_GRAY,
    .setup = setup_variance,
    .run = run_variance,
};

IMF_PLUGIN("1.0", &median_3d_filter, &mean_3d_filter, &min_3d_filter, &max_3d_filter,
           &variance_3d_filter);
