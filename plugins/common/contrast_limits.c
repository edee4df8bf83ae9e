#include "contrast_limits.h"

#include "integers.h"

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

contrast_limits find_contrast_limits(const imf_job *job, region pixels, double saturated)
{
    const region gray = gray_region(job, pixels);
    if (gray.planes.type != IMF_F32)
        return limits_of_bins(count_values(job, gray), value_count(gray.planes.type), saturated);

    const sample_sums finite = sum_samples(job, gray, 0);
    const double span = finite.high - finite.low;
    const binning bins = {{finite.low, 256 / span, 0, 255}, BIN_SCALED_FINITE};
    contrast_limits limits = limits_of_bins(count_bins(job, gray, bins), 256, saturated);
    limits.low = finite.low + limits.low * (span / 256);
    limits.high = finite.low + limits.high * (span / 256);
    return limits;
}
