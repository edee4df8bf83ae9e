/* A GPU's own logarithm and exponential, which are good to about 22 bits. Their last bits differ
 * between GPUs, so they serve only for estimates that something exact then confirms. */
#ifndef KERNELS_COLOR_ROUGH_GPU_H
#define KERNELS_COLOR_ROUGH_GPU_H

#include <imgfilter/kernel.h>

IMF_FN float rough_log2(float v)
{
    asm("lg2.approx.ftz.f32 %0, %0;" : "+f"(v));
    return v;
}

IMF_FN float rough_exp2(float v)
{
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(v));
    return v;
}

#endif
