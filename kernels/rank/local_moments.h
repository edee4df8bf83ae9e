/* The methods of local-threshold that need a disc's mean and variance: mean, niblack and sauvola.
 * The sums are of integers, so each device takes them in the order that suits it. */
#ifndef KERNELS_RANK_LOCAL_MOMENTS_H
#define KERNELS_RANK_LOCAL_MOMENTS_H

#include "local_threshold.h"
#include "moments.h"

/* For the CPU, over pixels. */
#define MASK_BY_FOLDED_MOMENTS                                                                     \
    mask_by_folded_moments, IMF_BLOCK(1, 1), IMF_TILE(FOLD_TILE_WIDTH, 8), (imf_src_u8, src),      \
        (imf_dst_u8, dst), (disc, window), (local_rule, rule)

/* A GPU slides the disc down the image, for four pixels at a time, which are the bytes of a word.
 * The disc's columns are in sets of sixteen, and a set in four groups: group p has its columns p,
 * p + 4, p + 8 and p + 12. Column j of a group covers the rows from `top` to before `end`, counted
 * from reach + 1 above the pixel that the disc slides to next. */
typedef struct column_group {
    uint32_t top[4], end[4];
} column_group;

/* A level in floats, from a window's sum s and d = sqrt(count * squares - s * s):
 *     s * (of_sum + d * of_product) + d * of_root + constant */
typedef struct rough_level {
    float of_sum, of_product, of_root, constant;
    float margin; /* it is nearer than this to the true level */
} rough_level;

typedef struct sliding_disc {
    disc window;
    int32_t left;  /* how many words the first set lies left of the pixels */
    int32_t sets;  /* how many there are */
    int32_t strip; /* how many rows a thread does */
    rough_level level;
} sliding_disc;

/* The words that a warp makes. Its last lane only helps the one before it. */
enum { SLIDING_SPAN = 31 };

/* Over `padded`: the image with `left` words and reach + 1 rows of its edge before it. */
#define PAD_FOR_SLIDING                                                                            \
    pad_for_sliding, IMF_BLOCK(128, 1), IMF_TILE(128, 8), (imf_src_u8, src),                       \
        (imf_dst_u32, padded), (sliding_disc, slide)

/* Over the columns of src, and the strips. `starts` gets a row for each strip of each plane: the
 * sums of the windows in the row above it. */
#define START_STRIPS                                                                               \
    start_strips, IMF_BLOCK(32, 2), IMF_TILE(256, 2), (imf_src_u8, src), (window_sums *, starts),  \
        (sliding_disc, slide)

/* Over the spans of a row of dst, and the strips. */
#define MASK_BY_SLID_MOMENTS                                                                       \
    mask_by_slid_moments, IMF_BLOCK(32, 2), IMF_TILE(2, 1), (imf_src_u32, padded),                 \
        (imf_dst_u8, dst), (const column_group *, columns), (const window_sums *, starts),         \
        (sliding_disc, slide), (local_rule, rule)

/* From the window's sums. The mean and the variance are rounded as in a float image, and the level
 * is truncated toward 0, so a black pixel is not above a level between -1 and 0. */
IMF_FN bool is_above_moments(int v, double sum, double squares, disc window, local_rule rule)
{
    const float mean = (float)(sum * (1.0 / window.count));
    if (rule.method == LOCAL_MEAN)
        return v > (int)(mean - (float)rule.offset);
    const double deviation = sqrt((double)variance_of(sum, squares, window));
    const double level = rule.method == LOCAL_NIBLACK
                             ? mean + rule.k * deviation - rule.offset
                             : mean * (1 + rule.k * (deviation / rule.r - 1));
    return v > imf_trunc(level);
}

#endif
