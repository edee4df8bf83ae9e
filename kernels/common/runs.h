/* Objects are held as their runs: stretches of foreground within a row, in raster order. */
#ifndef KERNELS_COMMON_RUNS_H
#define KERNELS_COMMON_RUNS_H

#include "atomics.h"

typedef struct pixel_run {
    int32_t x0, x1, y; /* columns x0 to x1 - 1 */
    uint32_t object;   /* from 0, in raster order of the objects' first pixels */
} pixel_run;

#endif
