#include "statistics.h"

#include "arrays.h"
#include "integers.h"

#include <float.h>

region whole_region(imf_buffer planes)
{
    return (region){.planes = planes, .bounds = {0, 0, planes.width, planes.height}};
}

region selected_region(const imf_job *job)
{
    return (region){job->src, job->selection, job->selection_mask};
}

region gray_region(const imf_job *job, region colors)
{
    const imf_buffer src = colors.planes;
    if (src.depth == 1)
        return colors;
    const imf_buffer gray = imf_alloc(job, src.type, src.width, src.height, src.depth / 3);
    const imf_rect rows = {0, colors.bounds.y, src.width, colors.bounds.height};
    imf_launch(job, "brightness", imf_over_rect(rows, gray.depth), src, gray);
    return (region){gray, colors.bounds, colors.mask};
}

region selected_gray(const imf_job *job)
{
    return job->in->colors > 1 ? gray_region(job, selected_region(job)) : selected_region(job);
}

static int count_of_bins(region gray, binning bins)
{
    return bins.rule == BIN_EACH_VALUE ? value_count(gray.planes.type) : SCALED_BINS;
}

imf_status add_to_bins(const imf_job *job, region gray, binning bins, imf_buffer counts)
{
    const int count = count_of_bins(gray, bins);
    int group = count; /* as many bins as a block can count at once */
    while (job->device != IMF_DEVICE_CPU &&
           group * (int64_t)sizeof(uint32_t) > job->max_shared_bytes)
        group /= 2;
    imf_extent extent = imf_over_rect(gray.bounds, count / group * gray.planes.depth);
    extent.shared_bytes = group * (int64_t)sizeof(uint32_t);
    extent.scratch_bytes = histogram_scratch_bytes(group);
    return imf_launch(job, "histogram", extent, gray.planes, mask_or_dummy(job, gray.mask),
                      gray.mask.data != NULL, bins, group, counts);
}

uint64_t *count_bins(const imf_job *job, region gray, binning bins)
{
    const int count = count_of_bins(gray, bins);
    const imf_buffer on_device = alloc_zeroed(job, IMF_U64, count);
    add_to_bins(job, gray, bins, on_device);
    uint64_t *counts = imf_memory(job, count * sizeof *counts);
    if (!counts || imf_read(job, on_device, counts) != IMF_OK)
        return NULL;
    return counts;
}

uint64_t *count_values(const imf_job *job, region gray)
{
    return count_bins(job, gray, (binning){.rule = BIN_EACH_VALUE});
}

sample_sums sum_integers(const imf_job *job, region gray, int zero, int lowest, int highest)
{
    sample_sums sums = no_samples();
    const uint64_t *counts = count_values(job, gray);
    for (int bin = lowest; counts && bin <= highest; bin++) {
        if (!counts[bin])
            continue;
        const double n = (double)counts[bin], v = bin - zero;
        sums = add_sums(sums, (sample_sums){n, n * v, n * (v * v), v, v});
    }
    return sums;
}

static sample_sums sum_floats(const imf_job *job, region gray)
{
    enum { MOST_ROWS_AT_ONCE = 1 << 16 };
    const int batch = imf_min(gray.bounds.height, MOST_ROWS_AT_ONCE);
    const imf_buffer on_device = alloc_records(job, sample_sums, batch);
    sample_sums *rows = imf_memory(job, batch * sizeof *rows);

    sample_sums sums = no_samples();
    imf_rect area = gray.bounds;
    for (int left = area.height; left > 0; left -= area.height, area.y += area.height) {
        area.height = imf_min(left, batch);
        imf_launch(job, "sum_rows", imf_over_size(1, area.height, 1), gray.planes,
                   mask_or_dummy(job, gray.mask), gray.mask.data != NULL, area, on_device);
        if (!rows || imf_read(job, on_device, rows) != IMF_OK)
            return no_samples();
        for (int y = 0; y < area.height; y++)
            sums = add_sums(sums, rows[y]);
    }
    return sums;
}

static region plane_of(region gray, int32_t z)
{
    return (region){imf_plane(gray.planes, z), gray.bounds,
                    gray.mask.depth > 1 ? imf_plane(gray.mask, z) : gray.mask};
}

static imf_buffer mask_for_each_plane(const imf_job *job, region gray)
{
    return repeated_plane(mask_or_dummy(job, gray.mask), gray.planes.depth);
}

/* A GPU's thread adds a plane's rows more slowly than the host does, but the planes go at once. */
static void sum_float_planes(const imf_job *job, region gray, sample_sums *sums)
{
    enum { MOST_PLANES_IN_TURN = 3 };
    const int32_t planes = gray.planes.depth, height = gray.bounds.height;
    if (planes <= MOST_PLANES_IN_TURN) {
        for (int32_t z = 0; z < planes; z++)
            sums[z] = sum_floats(job, plane_of(gray, z));
        return;
    }
    const imf_buffer rows = alloc_records(job, sample_sums, (int64_t)height * planes);
    const imf_buffer on_device = alloc_records(job, sample_sums, planes);
    imf_launch(job, "sum_rows", imf_over_size(1, height, planes), gray.planes,
               mask_for_each_plane(job, gray), gray.mask.data != NULL, gray.bounds, rows);
    imf_launch(job, "add_row_sums", over_items(planes), rows, height, on_device);
    imf_read(job, on_device, sums);
    imf_release(job, rows);
}

/* Returns false if sum_integers might round, and so differ. */
static bool convert_exactly(whole_sums raw, uint64_t zero, sample_sums *found)
{
    const uint64_t squares = raw.squares + raw.count * zero * zero - 2 * zero * raw.sum;
    *found = (sample_sums){(double)raw.count, (double)(int64_t)(raw.sum - raw.count * zero),
                           (double)squares, extremes_low(raw.keys) - (double)zero,
                           extremes_high(raw.keys) - (double)zero};
    if (raw.count == 0)
        *found = no_samples();
    return raw.count <= UINT32_MAX && squares >> DBL_MANT_DIG == 0;
}

/* Adding whole numbers is quicker than a histogram. Only with one plane on a GPU does it gain too
 * little to risk needing both. */
static void sum_integer_planes(const imf_job *job, region gray, int zero, sample_sums *sums)
{
    const int32_t planes = gray.planes.depth;
    const whole_sums *raw = NULL;
    if (planes > 1 || job->device == IMF_DEVICE_CPU) {
        const imf_buffer on_device = alloc_zeroed_records(job, whole_sums, planes);
        if (imf_launch(job, "sum_whole_numbers", imf_over_rect(gray.bounds, planes), gray.planes,
                       mask_for_each_plane(job, gray), gray.mask.data != NULL, on_device) == IMF_OK)
            raw = host_view(job, on_device);
    }
    for (int32_t z = 0; z < planes; z++)
        if (!raw || !convert_exactly(raw[z], zero, &sums[z]))
            sums[z] =
                sum_integers(job, plane_of(gray, z), zero, 0, greatest_sample(gray.planes.type));
}

const sample_sums *sum_planes(const imf_job *job, region gray, int zero)
{
    sample_sums *sums = imf_memory(job, gray.planes.depth * sizeof *sums);
    if (!sums)
        return NULL;
    if (gray.planes.type == IMF_F32)
        sum_float_planes(job, gray, sums);
    else
        sum_integer_planes(job, gray, zero, sums);
    return job_status(job) == IMF_OK ? sums : NULL;
}

sample_sums sum_samples(const imf_job *job, region gray, int zero)
{
    const sample_sums *sums = sum_planes(job, gray, zero);
    return sums ? *sums : no_samples();
}
