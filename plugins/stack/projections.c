#include "projections.h"

#include "../common/arrays.h"
#include "../common/integers.h"
#include "../common/needed_slices.h"
#include "../common/painting.h"

#include "stack/median.h"
#include "stack/running.h"

/* The median needs a pixel's samples from every slice at once. It holds bands of rows this large,
 * and goes through the stack once for each; but it makes the bands larger rather than go through
 * too often, since each time repeats the steps before it. */
enum { MEDIAN_BAND_BYTES = 128 << 20, MEDIAN_MOST_PASSES = 8 };

static imf_buffer alloc_totals(const imf_job *job, imf_type type, imf_buffer like)
{
    return imf_alloc_array(job, type, total_index(like.width, like.height, 0, 0, like.depth));
}

/* Launches a running kernel on all that the call needs. Its own arguments follow. */
#define fold_slices(job, count, dst, kernel, ...)                                                  \
    for (needed_slices some = {0}; fetch_more(job, count, &some);)                                 \
    imf_launch(job, kernel, imf_over(dst), some.planes, some.groups, (int)(some.first == 0),       \
               __VA_ARGS__)

void project_greatest(const imf_job *job, int32_t count, imf_buffer dst)
{
    fold_slices(job, count, dst, "keep_extreme", dst, 1);
}

void project_least(const imf_job *job, int32_t count, imf_buffer dst)
{
    fold_slices(job, count, dst, "keep_extreme", dst, 0);
}

void project_sum(const imf_job *job, int32_t count, imf_buffer dst)
{
    fold_slices(job, count, dst, "add_slices", dst, (float)zero_sample(job->in));
}

static void project_float_mean(const imf_job *job, int32_t count, imf_buffer dst)
{
    const imf_buffer sums = alloc_totals(job, IMF_F64, dst);
    const imf_buffer counts = alloc_totals(job, IMF_I32, dst);
    fold_slices(job, count, dst, "add_numbers", sums, counts);
    imf_launch(job, "mean_of_numbers", imf_over(dst), sums, counts, dst);
}

void project_mean(const imf_job *job, int32_t count, imf_buffer dst)
{
    if (dst.type == IMF_F32) {
        project_float_mean(job, count, dst);
        return;
    }
    const imf_buffer sums = imf_alloc(job, IMF_F32, dst.width, dst.height, dst.depth);
    fold_slices(job, count, dst, "add_slices", sums, 0.0f);
    imf_launch(job, "round_quotient", imf_over(dst), sums, dst, (float)count);
}

void project_deviation(const imf_job *job, int32_t count, imf_buffer dst)
{
    const imf_buffer sums = alloc_totals(job, IMF_F64, dst);
    const imf_buffer squares = alloc_totals(job, IMF_F64, dst);
    fold_slices(job, count, dst, "add_moments", sums, squares);
    imf_launch(job, "deviation_of_moments", imf_over(dst), sums, squares, dst, (double)count);
}

static int median_band_height(const imf_image *in, int slice_count)
{
    const double bytes =
        (double)in->width * in->height * in->colors * imf_type_size(in->type) * slice_count;
    const int passes = (int)fmin(ceil(bytes / MEDIAN_BAND_BYTES), MEDIAN_MOST_PASSES);
    return (in->height - 1) / passes + 1;
}

static void find_medians(const imf_job *job, int32_t count, imf_buffer slices, imf_buffer dst)
{
    imf_extent extent = imf_over(dst);
    extent.scratch_bytes = (int64_t)sizeof(int32_t) * MEDIAN_LANES * count;
    const slice_groups groups = {count, job->in->colors};
    imf_launch(job, "median_of_slices", extent, slices, dst, groups, (float)zero_sample(job->in));
}

static void project_median_in_bands(const imf_job *job, int32_t count, imf_buffer dst)
{
    const int colors = dst.depth, band_height = median_band_height(job->in, count);
    const imf_buffer band = imf_alloc(job, job->in->type, dst.width, band_height, count * colors);
    for (imf_rect rows = {0, 0, dst.width, 0}; rows.y < dst.height; rows.y += rows.height) {
        rows.height = imf_min(band_height, dst.height - rows.y);
        for (needed_slices some = {0}; fetch_more(job, count, &some);)
            place(job, planes_from(band, some.first * colors, some.planes.depth),
                  imf_crop(some.planes, rows), 0, 0);
        find_medians(job, count, band, imf_crop(dst, rows));
    }
}

void project_median(const imf_job *job, int32_t count, imf_buffer dst)
{
    const imf_buffer first = imf_fetch_needed(job, 0);
    if (first.depth == (int64_t)count * dst.depth) {
        find_medians(job, count, first, dst);
        return;
    }
    imf_release(job, first);
    project_median_in_bands(job, count, dst);
}
