/* How find-maxima reads an image as heights. */
#ifndef KERNELS_BINARY_MAXIMA_H
#define KERNELS_BINARY_MAXIMA_H

#include <imgfilter/kernel.h>

typedef struct height_rules {
    int32_t is_inverted;
    int32_t is_calibrated;       /* a table gives each integer sample's value */
    float zero;                  /* the integer sample that stands for 0 */
    float range_low, range_high; /* within which floats are inverted */
} height_rules;

#endif
