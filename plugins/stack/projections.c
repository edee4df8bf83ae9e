#include "projections.h"

#include "../common/arrays.h"
#include "../common/integers.h"

#include "stack/median.h"

/* The median needs a pixel's samples from every slice at once. It holds bands of rows this large,
 * and goes through the stack once for each; but it makes the bands larger rather than go through
 * too often, since each time repeats the steps before it. */
enum { MEDIAN_BAND_BYTES = 128 << 20, MEDIAN_MOST_PASSES = 8 };

/* Releases the previous slice and fetches the i-th. Returns false after the last, or on failure. */
static bool next_slice(const imf_job *job, imf_slices slices, int i, imf_buffer *slice)
{
    if (i > 0)
        imf_release(job, *slice);
    if (i == slices.count)
        return false;
    return imf_fetch(job, job->in, slices.first + i * slices.step, slice, NULL) == IMF_OK;
}

/* Allocates a zero for each sample of `like`. */
static imf_buffer alloc_totals(const imf_job *job, imf_type type, imf_buffer like)
{
    return alloc_zeroed(job, type, (int64_t)like.width * like.height * like.depth);
}

static void project_extreme(const imf_job *job, imf_slices slices, imf_buffer dst, int greatest)
{
    imf_buffer slice = {0};
    for (int i = 0; next_slice(job, slices, i, &slice); i++)
        imf_launch(job, "keep_extreme", imf_over(dst), slice, dst, greatest, i == 0);
}

void project_greatest(const imf_job *job, imf_slices slices, imf_buffer dst)
{
    project_extreme(job, slices, dst, true);
}

void project_least(const imf_job *job, imf_slices slices, imf_buffer dst)
{
    project_extreme(job, slices, dst, false);
}

static void add_slices(const imf_job *job, imf_slices slices, imf_buffer sums, float zero)
{
    imf_buffer slice = {0};
    imf_fill(job, sums, 0);
    for (int i = 0; next_slice(job, slices, i, &slice); i++)
        imf_launch(job, "add_slice", imf_over(sums), slice, sums, zero);
}

void project_sum(const imf_job *job, imf_slices slices, imf_buffer dst)
{
    add_slices(job, slices, dst, (float)zero_sample(job->in));
}

static void project_float_mean(const imf_job *job, imf_slices slices, imf_buffer dst)
{
    const imf_buffer sums = alloc_totals(job, IMF_F64, dst);
    const imf_buffer counts = alloc_totals(job, IMF_I32, dst);
    imf_buffer slice = {0};
    for (int i = 0; next_slice(job, slices, i, &slice); i++)
        imf_launch(job, "add_numbers", imf_over(dst), slice, sums, counts);
    imf_launch(job, "mean_of_numbers", imf_over(dst), sums, counts, dst);
}

void project_mean(const imf_job *job, imf_slices slices, imf_buffer dst)
{
    if (dst.type == IMF_F32) {
        project_float_mean(job, slices, dst);
        return;
    }
    const imf_buffer sums = imf_alloc(job, IMF_F32, dst.width, dst.height, dst.depth);
    add_slices(job, slices, sums, 0);
    imf_launch(job, "round_quotient", imf_over(dst), sums, dst, (float)slices.count);
}

void project_deviation(const imf_job *job, imf_slices slices, imf_buffer dst)
{
    const imf_buffer sums = alloc_totals(job, IMF_F64, dst);
    const imf_buffer squares = alloc_totals(job, IMF_F64, dst);
    imf_buffer slice = {0};
    for (int i = 0; next_slice(job, slices, i, &slice); i++)
        imf_launch(job, "add_moments", imf_over(dst), slice, sums, squares);
    imf_launch(job, "deviation_of_moments", imf_over(dst), sums, squares, dst,
               (double)slices.count);
}

static int median_band_height(const imf_image *in, int slice_count)
{
    const double bytes =
        (double)in->width * in->height * in->colors * imf_type_size(in->type) * slice_count;
    const int passes = (int)fmin(ceil(bytes / MEDIAN_BAND_BYTES), MEDIAN_MOST_PASSES);
    return (in->height - 1) / passes + 1;
}

void project_median(const imf_job *job, imf_slices slices, imf_buffer dst)
{
    const int colors = dst.depth, band_height = median_band_height(job->in, slices.count);
    const imf_buffer band =
        imf_alloc(job, job->in->type, dst.width, band_height, slices.count * colors);

    for (imf_rect rows = {0, 0, dst.width, 0}; rows.y < dst.height; rows.y += rows.height) {
        rows.height = imf_min(band_height, dst.height - rows.y);
        const imf_buffer held = imf_crop(band, (imf_rect){0, 0, rows.width, rows.height});
        imf_buffer slice = {0};
        for (int i = 0; next_slice(job, slices, i, &slice); i++)
            for (int color = 0; color < colors; color++)
                imf_copy(job, imf_plane(held, i * colors + color),
                         imf_plane(imf_crop(slice, rows), color));

        imf_extent extent = imf_over_size(rows.width, rows.height, colors);
        extent.scratch_bytes = (int64_t)sizeof(int32_t) * MEDIAN_LANES * slices.count;
        imf_launch(job, "median_of_slices", extent, held, imf_crop(dst, rows),
                   (float)zero_sample(job->in));
    }
}
