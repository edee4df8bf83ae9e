#include "points.h"

#include "kmeans/exact_sum.h"
#include "kmeans/lab.h"

#include <float.h>

/* Points are scaled to about this size: a patch's squared distances then just fit a float, and
 * the smallest differences are kept from underflow. */
static const double POINT_SIZE = 0x1p55;

static int64_t count_patches(imf_rect area)
{
    return (int64_t)divide_up(area.width, PATCH_SIDE) * divide_up(area.height, PATCH_SIDE);
}

imf_status check_area(const imf_job *job)
{
    const imf_rect area = job->selection;
    if (count_patches(area) < MAX_ADDENDS)
        return IMF_OK;
    return imf_fail(job, IMF_ERR_USAGE,
                    "%d x %d pixels is too many; the limit is 2^32, with each side rounded up to "
                    "a multiple of %d",
                    area.width, area.height, PATCH_SIDE);
}

/* Finds which pixels count, and raises `magnitude` to the largest of their float samples. */
static imf_status find_counted_pixels(point_set *points, const pixel_source *source,
                                      double *magnitude)
{
    const imf_job *job = points->job;
    const imf_rect area = source->area;
    const int has_alpha = source->alpha.data != NULL;
    const int has_selection = source->mask.data != NULL;
    if (!has_alpha && !has_selection && source->colors.type != IMF_F32)
        return IMF_OK;

    const int run_count = divide_up(area.width, BATCH) * area.height;
    const imf_buffer found = alloc_records(job, run_pixels, run_count);
    run_pixels *runs = imf_memory(job, (uint64_t)found.width * found.height);
    uint32_t *before = imf_memory(job, run_count * sizeof *before);
    if (!runs || !before)
        return IMF_ERR_MEMORY;
    points->mask = imf_alloc(job, IMF_U8, source->colors.width, source->colors.height, 1);
    imf_launch(job, "kmeans_find_pixels", imf_over_rect(area, 1), source->colors,
               has_alpha ? source->alpha : source->colors, has_alpha,
               has_selection ? source->mask : points->image, has_selection, area, points->mask,
               found);
    const imf_status status = imf_read(job, found, runs);
    if (status != IMF_OK)
        return status;

    points->count = 0;
    for (int run = 0; run < run_count; run++) {
        before[run] = (uint32_t)points->count;
        points->count += runs[run].count;
        *magnitude = runs[run].magnitude > *magnitude ? runs[run].magnitude : *magnitude;
    }
    points->space.masked = points->count < (int64_t)area.width * area.height;
    if (points->space.masked)
        points->before = imf_upload(job, IMF_U32, before, run_count);
    return IMF_OK;
}

/* Rounds down to a power of two that a float holds with room to spare, or to 0. */
static float float_scale(double wanted)
{
    return wanted < 0x1p-100 ? 0 : ldexpf(1, ilogb(fmin(wanted, 0x1p120)));
}

static int longer_side(const point_set *points)
{
    return imf_max(points->job->src.width, points->job->src.height);
}

static void choose_scales(point_set *points, double sample_magnitude)
{
    const model *m = points->model;
    double magnitude = m->lab ? LAB_MAGNITUDE : sample_magnitude;
    for (int cluster = 0; m->saved && cluster < m->k; cluster++)
        for (int axis = 0; axis < COLOR_AXES; axis++)
            magnitude = fmax(magnitude, fabs(m->centers[cluster][axis]));

    const double channel_range = m->lab ? 100 : imf_white(points->space.type);
    const double per_color = sqrt(m->color_weight);
    const double span = sqrt(m->distance_weight) * channel_range;
    double gain = POINT_SIZE / fmax(magnitude * per_color, span);
    const float scale = float_scale(gain * per_color);
    if (scale > 0)
        gain = scale / per_color;
    const double per_pixel = gain * span / longer_side(points);

    points->space.scale = scale;
    points->space.metric.position_weight = (float)(per_pixel * per_pixel);
    points->error_unit = 1 / gain / gain;
    points->same_colors = !m->lab && scale * sample_magnitude >= 1;
    points->sample_scale = points->same_colors ? scale : float_scale(POINT_SIZE / sample_magnitude);
}

imf_status gather_points(const imf_job *job, const model *m, const pixel_source *source,
                         point_set *points)
{
    const imf_rect area = source->area;
    const int axes = weighted_axes(m) | (source->colors.depth == 3 ? AXES_RGB : AXES_GRAY);
    *points = (point_set){
        .job = job,
        .model = m,
        .space = {.metric.axes = axes,
                  .area = area,
                  .type = source->colors.type,
                  .lab = m->lab,
                  .per_white = 1 / imf_white(source->colors.type),
                  .layer_bits = m->distance_weight > 0 ? -source->layer_stride : 0},
        .count = (int64_t)area.width * area.height,
        .image = as_bytes(source->colors),
    };
    /* Kernels that do not read these still need a buffer for them. */
    points->mask = points->image;
    points->before = imf_alloc_array(job, IMF_U32, 1);

    double magnitude = source->colors.type == IMF_F32 ? FLT_MIN : imf_white(source->colors.type);
    const imf_status status = find_counted_pixels(points, source, &magnitude);
    if (status != IMF_OK)
        return status;
    choose_scales(points, magnitude);
    return IMF_OK;
}

imf_status summarise_points(point_set *points, bool tallied)
{
    const imf_job *job = points->job;
    const imf_rect area = points->space.area;
    points->patches = (int)count_patches(area);
    points->summaries = alloc_records(job, patch_summary, points->patches);
    return imf_launch(job, "kmeans_summarise", imf_over_rect(area, 1), points->image, points->mask,
                      points->space, (int)tallied, points->summaries);
}

static double axis_scale(const point_set *points, int axis)
{
    return axis < COLOR_AXES ? (double)points->space.scale : longer_side(points);
}

static double axis_offset(const point_set *points, int axis)
{
    return axis < COLOR_AXES && !points->model->lab ? points->model->kind->offset : 0;
}

float point_coordinate(const point_set *points, int axis, double of_model)
{
    if (!has_axis(weighted_axes(points->model), axis))
        return 0;
    return (float)((of_model + axis_offset(points, axis)) * axis_scale(points, axis));
}

double model_coordinate(const point_set *points, int axis, float of_point)
{
    const double scale = axis_scale(points, axis);
    if (scale == 0)
        return 0;
    /* Floats are at least 2^-24 of their size apart, so anything this near rounds back. */
    const double held = of_point / scale;
    return shortest_within(held - axis_offset(points, axis), fabs(held) * 0x1p-26);
}

imf_extent over_points(const point_set *points, int k)
{
    imf_extent extent = imf_over_rect(points->space.area, 1);
    extent.shared_bytes = extent.scratch_bytes = shortlist_bytes(k);
    return extent;
}
