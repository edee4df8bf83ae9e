/* Means and variances. The extent is strips of a row, by rows and planes of dst. */
#ifndef KERNELS_RANK_3D_MOMENTS_H
#define KERNELS_RANK_3D_MOMENTS_H

#include "ball.h"

/* The CPU sums the windows of a strip side by side, which vectorises and keeps each sum's order. */
enum { CPU_MOMENT_STRIP = 512, GPU_MOMENT_STRIP = 1 };

#endif
