/* The window of a 3-D rank filter: an ellipsoid, held as a list of its rows.
 *
 * Offsets outside the volume are dropped. src has every slice within reach that the volume has, so
 * the kernels need only know where src ends. */
#ifndef KERNELS_RANK_3D_BALL_H
#define KERNELS_RANK_3D_BALL_H

#include <imgfilter/kernel.h>

enum { MAX_BALL_RADIUS = 50 };

/* The offsets from -half to half along x. */
typedef struct ball_row {
    int32_t dy, dz, half;
} ball_row;

typedef struct ball {
    int32_t row_count, voxels;
    int32_t reach_x, reach_y, reach_z;
    int32_t src_z; /* the plane of src that is the first of dst */
} ball;

/* `z` counts the planes of src. */
IMF_FN bool is_row_inside(imf_src src, ball_row row, int y, int z)
{
    return (uint32_t)(y + row.dy) < (uint32_t)src.height &&
           (uint32_t)(z + row.dz) < (uint32_t)src.depth;
}

/* Returns how many of a row's voxels are inside, for the window at column x. */
IMF_FN int voxels_inside(imf_src src, ball_row row, int x)
{
    return imf_min(row.half, x) + 1 + imf_min(row.half, src.width - 1 - x);
}

/* Returns the first row that is inside. The window's centre always is. */
IMF_FN ball_row first_row_inside(imf_src src, const ball_row *rows, int y, int z)
{
    while (!is_row_inside(src, *rows, y, z))
        rows++;
    return *rows;
}

#endif
