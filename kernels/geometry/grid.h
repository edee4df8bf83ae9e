/* What the kernels of montage take. */
#ifndef KERNELS_GEOMETRY_GRID_H
#define KERNELS_GEOMETRY_GRID_H

#include <imgfilter/kernel.h>

typedef struct tile_grid {
    int32_t columns;
    int32_t x_step, y_step; /* from one tile to the next, in pixels */
} tile_grid;

#endif
