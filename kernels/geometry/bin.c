/* Each kernel makes a sample from a block of them, in ImageJ's order and in its floats. */
#include "bin.h"

#define FOR_BIN()                                                                                  \
    for (int plane = z; plane < z + bin.depth * dst.depth; plane += dst.depth)                     \
        for (int row = y * bin.height; row < (y + 1) * bin.height; row++)                          \
            for (int column = x * bin.width; column < (x + 1) * bin.width; column++)
#define SAMPLE_OF_BIN imf_get(src, column, row, plane)

/* `zero` is the sample that stands for 0. */
IMF_KERNEL(bin_sum, (imf_src, src), (imf_dst, dst), (bin_shape, bin), (float, divisor),
           (float, zero))
{
    float sum = 0;
    FOR_BIN ()
        sum += SAMPLE_OF_BIN - zero;
    imf_put(dst, x, y, z, sum / divisor + zero);
}

/* Does what bin_sum does for bins of 2 x 2, where loops would cost more than the sums. */
IMF_POINT_KERNEL(bin_sum_of_four, (imf_src, src), (imf_dst, dst), (float, divisor), (float, zero))
{
    float sum = 0;
    IMF_UNROLL
    for (int i = 0; i < 4; i++)
        sum += imf_get(src, 2 * x + i % 2, 2 * y + i / 2, z) - zero;
    imf_put(dst, x, y, z, sum / divisor + zero);
}

IMF_KERNEL(bin_extreme, (imf_src, src), (imf_dst, dst), (bin_shape, bin), (int, greatest))
{
    float low = IMF_FLOAT_MAX, high = -IMF_FLOAT_MAX;
    FOR_BIN () {
        low = imf_minf(low, SAMPLE_OF_BIN);
        high = imf_maxf(high, SAMPLE_OF_BIN);
    }
    imf_put(dst, x, y, z, greatest ? high : low);
}

enum { GREATEST_KEY = 0x7fffffff };

/* Positive floats are ordered as their bits are. Any other sample counts as 0. */
IMF_FN int positive_key(imf_type type, uint32_t raw)
{
    return type != IMF_F32 || imf_float_from_bits(raw) > 0 ? (int)raw : 0;
}

/* Finds the sample that is `rank`th from the top, which the bin must have. Each pass halves the
 * range that it lies in, and then shrinks the range to the samples in it. */
IMF_KERNEL(bin_rank, (imf_src, src), (imf_dst, dst), (bin_shape, bin), (int64_t, rank))
{
    int low = GREATEST_KEY, high = 0;
    FOR_BIN () {
        const int key = positive_key(src.type, imf_get_raw(src, column, row, plane));
        low = imf_min(low, key);
        high = imf_max(high, key);
    }
    while (low < high) {
        const int middle = high - (high - low) / 2;
        int64_t reaching = 0;
        int above = high, below = low;
        FOR_BIN () {
            const int key = positive_key(src.type, imf_get_raw(src, column, row, plane));
            const int reaches = -(key >= middle);
            reaching -= reaches;
            above = imf_min(above, key | (~reaches & GREATEST_KEY));
            below = imf_max(below, key & ~reaches);
        }
        low = reaching >= rank ? above : low;
        high = reaching >= rank ? high : below;
    }
    imf_put_raw(dst, x, y, z, low);
}
