#include "slice_statistics.h"

#include "../common/arrays.h"
#include "../common/ranked_samples.h"

/* One histogram serves one plane of integers sooner than a search does. */
static void find_counted_median(const imf_job *job, region gray, ranked_pair *middle)
{
    const uint64_t *counts = count_values(job, gray);
    int bin = 0;
    for (uint64_t rank = middle->ranks[1]; counts && rank >= counts[bin];)
        rank -= counts[bin++];
    middle->samples[1] = (float)bin;
}

/* As in ImageJ, the median of an even number of floats is the mean of the middle two, and that of
 * integers is the upper one. */
static void find_medians(const imf_job *job, region gray, int zero, const sample_sums *sums,
                         plane_statistics *found)
{
    const int32_t planes = gray.planes.depth;
    const bool is_float = gray.planes.type == IMF_F32;
    ranked_pair *middles = imf_memory(job, planes * sizeof *middles);
    if (!middles)
        return;
    for (int32_t z = 0; z < planes; z++) {
        const uint64_t count = (uint64_t)sums[z].count;
        middles[z] = (ranked_pair){.ranks = {(count - is_float) / 2, count / 2}};
    }
    if (planes == 1 && !is_float && sums->count > 0)
        find_counted_median(job, gray, middles);
    else
        find_ranked_samples(job, gray, middles);
    for (int32_t z = 0; z < planes; z++) {
        const double low = middles[z].samples[0], high = middles[z].samples[1];
        if (sums[z].count > 0)
            found[z].of[STATISTIC_MEDIAN] = is_float ? (float)((0 + low + high) / 2) : high - zero;
    }
}

static plane_statistics statistics_from(sample_sums sums)
{
    plane_statistics found;
    const double n = sums.count;
    for (int which = 0; which < STATISTIC_COUNT; which++)
        found.of[which] = NAN;
    if (n == 0)
        return found;
    /* Rounding in the sums must not give a flat image a spread, or move its mean. */
    const bool is_flat = sums.low == sums.high;
    const double squared_deviations = (n * sums.squares - sums.sum * sums.sum) / n;
    found.of[STATISTIC_MEAN] = is_flat ? sums.low : sums.sum / n;
    found.of[STATISTIC_STD] = is_flat ? 0 : sqrt(fmax(squared_deviations, 0) / (n - 1));
    found.of[STATISTIC_MIN] = sums.low + 0.0; /* either zero may have been met first */
    found.of[STATISTIC_MAX] = sums.high + 0.0;
    return found;
}

const plane_statistics *find_statistics(const imf_job *job, region gray, int zero, uint32_t wanted)
{
    const sample_sums *sums = sum_planes(job, gray, zero);
    plane_statistics *found = imf_memory(job, gray.planes.depth * sizeof *found);
    if (!sums || !found)
        return NULL;
    for (int32_t z = 0; z < gray.planes.depth; z++)
        found[z] = statistics_from(sums[z]);
    if (wanted >> STATISTIC_MEDIAN & 1)
        find_medians(job, gray, zero, sums, found);
    return found;
}
