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

IMF_KERNEL(bin_extreme, (imf_src, src), (imf_dst, dst), (bin_shape, bin), (int, greatest))
{
    float low = IMF_FLOAT_MAX, high = -IMF_FLOAT_MAX;
    FOR_BIN () {
        low = imf_minf(low, SAMPLE_OF_BIN);
        high = imf_maxf(high, SAMPLE_OF_BIN);
    }
    imf_put(dst, x, y, z, greatest ? high : low);
}

/* Finds the greatest sample that `rank` of the block's positive samples reach, one bit at a time
 * from the top. Positive floats are ordered as their bits are. */
IMF_KERNEL(bin_rank, (imf_src, src), (imf_dst, dst), (bin_shape, bin), (int64_t, rank))
{
    uint32_t found = 0;
    for (uint32_t bit = 1U << (8 * imf_type_size(src.type) - 1); bit; bit >>= 1) {
        int64_t reaching = 0;
        FOR_BIN ()
            reaching += SAMPLE_OF_BIN > 0 && imf_get_raw(src, column, row, plane) >= (found | bit);
        found |= reaching >= rank ? bit : 0;
    }
    imf_put_raw(dst, x, y, z, found);
}
