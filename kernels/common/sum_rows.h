/* Sums and extremes of the finite samples in each row of float planes, or in integer planes.
 *
 * The order of floats is fixed, so that every device rounds alike: sample i of a row goes to lane i
 * mod 32, and the upper half of the lanes is then added to the lower until one is left. */
#ifndef KERNELS_COMMON_SUM_ROWS_H
#define KERNELS_COMMON_SUM_ROWS_H

#include "histogram.h"

enum { SUM_LANES = 32 };

typedef struct sample_sums {
    double count, sum, squares;
    double low, high; /* infinite if there is no sample */
} sample_sums;

/* Launched over one column: row y of the launch is row y of `area`, and `rows` has the planes in
 * turn. If `masked`, only the samples where the same plane of `mask` is not 0 count. */
#define SUM_ROWS                                                                                   \
    sum_rows, IMF_BLOCK(SUM_LANES, 4), IMF_TILE(1, 4), (imf_src_f32, src), (imf_src_u8, mask),     \
        (int, masked), (imf_rect, area), (sample_sums *, rows)

typedef struct whole_sums {
    uint64_t count, sum, squares;
    uint32_t keys[2]; /* as the kernel `extremes` leaves them */
} whole_sums;

/* Adds the integer samples of plane z to sums[z], which starts as zeros. The mask is likewise. */
#define SUM_WHOLE_NUMBERS                                                                          \
    sum_whole_numbers, IMF_BLOCK(32, 8), IMF_TILE(512, 32), (imf_src, src), (imf_src_u8, mask),    \
        (int, masked), (whole_sums *, sums)

IMF_FN sample_sums no_samples(void)
{
    const sample_sums none = {0, 0, 0, IMF_INFINITY, -IMF_INFINITY};
    return none;
}

IMF_FN sample_sums add_sums(sample_sums a, sample_sums b)
{
    const sample_sums both = {a.count + b.count, a.sum + b.sum, a.squares + b.squares,
                              b.low < a.low ? b.low : a.low, b.high > a.high ? b.high : a.high};
    return both;
}

/* Adds a sample to a lane, if it is finite. */
IMF_FN void add_to_lane(float v, int *count, double *sum, double *squares, float *low, float *high)
{
    /* Masks make the others 0 and NaN; gcc would turn conditions into branches. */
    const uint32_t keep = -(uint32_t)imf_is_finite(v);
    const double addend = imf_float_from_bits(imf_float_bits(v) & keep);
    const float number = imf_float_from_bits(imf_float_bits(v) | ~keep);
    *count += (int)(keep & 1);
    *sum += addend;
    *squares += addend * addend;
    *low = imf_minf(*low, number);
    *high = imf_maxf(*high, number);
}

#endif
