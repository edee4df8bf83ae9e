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

/* Quicker than a histogram on the CPU. Returns false if sum_integers might round, and so differ. */
static bool sum_exactly(const imf_job *job, imf_buffer plane, uint64_t zero, sample_sums *found)
{
    const imf_buffer totals = alloc_zeroed(job, IMF_U64, 2), keys = alloc_zeroed(job, IMF_U32, 2);
    const uint64_t count = (uint64_t)plane.width * plane.height;
    if (count > UINT32_MAX ||
        imf_launch(job, "sum_whole_numbers", imf_over(plane), plane, totals, keys) != IMF_OK)
        return false;
    const uint64_t *raw = totals.data;
    const uint64_t squares = raw[1] + count * zero * zero - 2 * zero * raw[0];
    *found = (sample_sums){(double)count, (double)(int64_t)(raw[0] - count * zero), (double)squares,
                           extremes_low(keys.data) - (double)zero,
                           extremes_high(keys.data) - (double)zero};
    return squares >> DBL_MANT_DIG == 0;
}

sample_sums sum_samples(const imf_job *job, region gray, int zero)
{
    if (gray.planes.type == IMF_F32)
        return sum_floats(job, gray);
    sample_sums sums;
    if (job->device == IMF_DEVICE_CPU && !gray.mask.data &&
        sum_exactly(job, imf_crop(gray.planes, gray.bounds), zero, &sums))
        return sums;
    return sum_integers(job, gray, zero, 0, value_count(gray.planes.type) - 1);
}
