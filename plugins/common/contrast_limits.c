#include "contrast_limits.h"

static contrast_limits limits_of_bins(const uint64_t *counts, int bins, double saturated)
{
    if (!counts)
        return (contrast_limits){0};
    uint64_t total = 0;
    for (int bin = 0; bin < bins; bin++)
        total += counts[bin];
    const uint64_t left_out = (uint64_t)((double)total * saturated / 200);

    int low = 0, high = bins - 1;
    for (uint64_t below = counts[low]; below <= left_out && low < high;)
        below += counts[++low];
    for (uint64_t above = counts[high]; above <= left_out && low < high;)
        above += counts[--high];
    return (contrast_limits){low < high, low, high};
}

contrast_limits contrast_limits_of(const sample_histogram *h, double saturated)
{
    contrast_limits limits = limits_of_bins(h->counts, bin_count(h), saturated);
    if (h->type == IMF_F32) {
        const double bin_width = (h->high - h->low) / FLOAT_BINS;
        limits.low = h->low + limits.low * bin_width;
        limits.high = h->low + limits.high * bin_width;
    }
    return limits;
}

contrast_limits find_contrast_limits(const imf_job *job, region pixels, double saturated)
{
    const sample_histogram h = region_histogram(job, pixels);
    return contrast_limits_of(&h, saturated);
}
