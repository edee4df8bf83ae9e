#include "slice_statistics.h"

#include "../common/arrays.h"
#include "common/sort_keys.h"

/* Returns the bin of the sample that has `*rank` others before it, and leaves in `*rank` how many
 * of those are in that bin. */
static int bin_of_rank(const uint64_t *counts, uint64_t *rank)
{
    int bin = 0;
    while (*rank >= counts[bin])
        *rank -= counts[bin++];
    return bin;
}

/* Counts the upper halves of the keys; or if `upper` is not negative, the lower halves of the keys
 * that begin with it. */
static const uint64_t *count_digits(const imf_job *job, region floats, int upper)
{
    const imf_buffer src = floats.planes;
    const region digits = {imf_alloc(job, IMF_U16, src.width, src.height, 1), floats.bounds,
                           imf_alloc(job, IMF_U8, src.width, src.height, 1)};
    const int masked = floats.mask.data != NULL;
    imf_launch(job, "split_keys", imf_over_rect(floats.bounds, 1), src,
               mask_or_dummy(job, floats.mask), masked, upper, digits.planes, digits.mask);
    const uint64_t *counts = count_values(job, digits);
    imf_release(job, digits.planes);
    imf_release(job, digits.mask);
    return counts;
}

/* The median of an even number of floats is the mean of the middle two. */
static double median_of_floats(const imf_job *job, region floats, uint64_t count)
{
    const uint64_t *uppers = count_digits(job, floats, -1), *lowers = NULL;
    double sum = 0;
    int counted_upper = -1;
    for (int middle = 0; middle < 2 && uppers; middle++) {
        uint64_t rank = (count - 1 + middle) / 2;
        const int upper = bin_of_rank(uppers, &rank);
        if (upper != counted_upper)
            lowers = count_digits(job, floats, upper);
        counted_upper = upper;
        if (!lowers)
            return NAN;
        const uint32_t key = (uint32_t)upper << 16 | bin_of_rank(lowers, &rank);
        sum += imf_float_from_bits(raw_of(IMF_F32, key));
    }
    return (float)(sum / 2);
}

/* The median of an even number of integers is the upper middle one, as in ImageJ. */
static double median_of(const imf_job *job, region gray, int zero, uint64_t count)
{
    if (gray.planes.type == IMF_F32)
        return median_of_floats(job, gray, count);
    const uint64_t *counts = count_values(job, gray);
    uint64_t rank = count / 2;
    return counts ? (double)(bin_of_rank(counts, &rank) - zero) : NAN;
}

void find_statistics(const imf_job *job, region gray, int zero, uint32_t wanted,
                     double found[STATISTIC_COUNT])
{
    const sample_sums sums = sum_samples(job, gray, zero);
    const double n = sums.count;
    for (int which = 0; which < STATISTIC_COUNT; which++)
        found[which] = NAN;
    if (n == 0)
        return;
    /* Rounding in the sums must not give a flat image a spread, or move its mean. */
    const bool is_flat = sums.low == sums.high;
    const double squared_deviations = (n * sums.squares - sums.sum * sums.sum) / n;
    found[STATISTIC_MEAN] = is_flat ? sums.low : sums.sum / n;
    found[STATISTIC_STD] = is_flat ? 0 : sqrt(fmax(squared_deviations, 0) / (n - 1));
    found[STATISTIC_MIN] = sums.low + 0.0; /* either zero may have been met first */
    found[STATISTIC_MAX] = sums.high + 0.0;
    if (wanted >> STATISTIC_MEDIAN & 1)
        found[STATISTIC_MEDIAN] = median_of(job, gray, zero, (uint64_t)n);
}
