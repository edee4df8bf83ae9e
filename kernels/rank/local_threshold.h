/* What the kernels of local-threshold share. */
#ifndef KERNELS_RANK_LOCAL_THRESHOLD_H
#define KERNELS_RANK_LOCAL_THRESHOLD_H

#include "moments.h"

#define LOCAL_METHODS "bernsen|contrast|mean|median|midgrey|niblack|otsu|phansalkar|sauvola"
enum {
    LOCAL_BERNSEN,
    LOCAL_CONTRAST,
    LOCAL_MEAN,
    LOCAL_MEDIAN,
    LOCAL_MIDGREY,
    LOCAL_NIBLACK,
    LOCAL_OTSU,
    LOCAL_PHANSALKAR,
    LOCAL_SAUVOLA,
};

/* The counts of a window's histogram have 16 bits. */
enum { OTSU_MAX_RADIUS = 100 };

typedef struct local_rule {
    int32_t method;
    int32_t below; /* the mask's value for a pixel that is not above its level: 0 or 255 */
    int32_t offset, contrast;
    double k, r;
} local_rule;

IMF_FN uint8_t mask_value(local_rule rule, bool is_above)
{
    return (uint8_t)(is_above ? 255 - rule.below : rule.below);
}

/* For mean, niblack and sauvola. */
#define MASK_BY_MOMENTS                                                                            \
    mask_by_moments, IMF_BLOCK(FOLD_THREADS, 1), IMF_TILE(FOLD_TILE_WIDTH, 8), (imf_src_u8, src),  \
        (imf_dst_u8, dst), (disc, window), (local_rule, rule)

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
