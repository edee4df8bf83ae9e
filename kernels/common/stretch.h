/* ImageJ's linear stretch of integer samples. */
#ifndef KERNELS_COMMON_STRETCH_H
#define KERNELS_COMMON_STRETCH_H

#include "samples.h"

/* Spreads `low` to `high` over `levels` values. */
IMF_FN uint32_t stretched(imf_type type, int sample, double low, double high, int levels)
{
    /* Clamped as a double, which vectorises. NaN becomes 0. */
    const double level = (sample - low) / (high - low) * levels, most = greatest_sample(type);
    const double positive = level > 0 ? level : 0;
    return (uint32_t)(int)(positive < most ? positive : most);
}

#endif
