/* What the kernels of local-threshold share. */
#ifndef KERNELS_RANK_LOCAL_THRESHOLD_H
#define KERNELS_RANK_LOCAL_THRESHOLD_H

#include <imgfilter/kernel.h>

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

#endif
