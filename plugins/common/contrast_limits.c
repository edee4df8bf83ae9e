#include "contrast_limits.h"

#include "arrays.h"
#include "integers.h"

enum { LEAST_SAMPLED_PIXELS = 1 << 20, SAMPLED_ROW_STEP = 31 };

static contrast_limits limits_of_bins(const uint64_t *counts, int bins, double saturated)
{
    if (!counts)
        return (contrast_limits){0};
    uint64_t total = 0;
    for (int bin = 0; bin < bins; bin++)
        total += counts[bin];
    const uint64_t left_out = saturated_at_each_end(total, saturated);

    int low = 0, high = bins - 1;
    for (uint64_t below = counts[low]; below <= left_out && low < high;)
        below += counts[++low];
    for (uint64_t above = counts[high]; above <= left_out && low < high;)
        above += counts[--high];
    return (contrast_limits){low < high, low, high};
}

contrast_limits limits_at_bins(const sample_histogram *h, int low, int high)
{
    if (h->type != IMF_F32)
        return (contrast_limits){low < high, low, high};
    const double bin_width = (h->high - h->low) / FLOAT_BINS;
    return (contrast_limits){low < high, h->low + low * bin_width, h->low + high * bin_width};
}

contrast_limits contrast_limits_of(const sample_histogram *h, double saturated)
{
    const contrast_limits bins = limits_of_bins(h->counts, bin_count(h), saturated);
    return limits_at_bins(h, (int)bins.low, (int)bins.high);
}

/* Finds the same limits sooner on the CPU, or none. Some rows show about where they lie, and only
 * the samples beyond that are counted. */
static contrast_limits limits_from_tails(const imf_job *job, imf_buffer plane, double saturated)
{
    const int bins = value_count(IMF_U16);
    imf_buffer rows = plane;
    rows.height /= SAMPLED_ROW_STEP;
    rows.pitch *= SAMPLED_ROW_STEP;
    const contrast_limits inner =
        limits_of_bins(count_values(job, whole_region(rows)), bins, 3 * saturated);
    if (!inner.found)
        return inner;

    const imf_buffer counts = alloc_zeroed(job, IMF_U64, bins);
    imf_extent extent = imf_over(plane);
    extent.scratch_bytes = histogram_scratch_bytes(bins);
    if (imf_launch(job, "count_tails", extent, plane, (int)inner.low, (int)inner.high, counts) !=
        IMF_OK)
        return (contrast_limits){0};
    contrast_limits limits = limits_of_bins(counts.data, bins, saturated);
    limits.found = limits.found && limits.low <= inner.low && limits.high >= inner.high;
    return limits;
}

static bool suits_tails(const imf_job *job, region pixels)
{
    const imf_rect area = pixels.bounds;
    return job->device == IMF_DEVICE_CPU && pixels.planes.type == IMF_U16 &&
           pixels.planes.depth == 1 && !pixels.mask.data && area.height >= SAMPLED_ROW_STEP &&
           (int64_t)area.width * area.height >= LEAST_SAMPLED_PIXELS;
}

contrast_limits find_contrast_limits(const imf_job *job, region pixels, double saturated)
{
    if (suits_tails(job, pixels)) {
        const contrast_limits limits =
            limits_from_tails(job, imf_crop(pixels.planes, pixels.bounds), saturated);
        if (limits.found)
            return limits;
    }
    const sample_histogram h = region_histogram(job, pixels);
    return contrast_limits_of(&h, saturated);
}
