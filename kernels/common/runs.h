/* Objects are held as their runs: stretches of foreground within a row, in raster order. */
#ifndef KERNELS_COMMON_RUNS_H
#define KERNELS_COMMON_RUNS_H

#include "atomics.h"
#include "bits.h"

typedef struct pixel_run {
    int32_t x0, x1, y; /* columns x0 to x1 - 1 */
    uint32_t object;   /* from 0 */
} pixel_run;

/* Moves a run of a tall mask into its plane, and returns that plane of the image. */
IMF_FN imf_src enter_plane_of_run(imf_src image, pixel_run *run)
{
    if (image.depth > 1) {
        const int plane = plane_of_row(run->y, image.height);
        run->y -= top_of_plane(plane, image.height);
        image.data = IMF_ROW(image, 0, plane);
    }
    return image;
}

/* Gives a run's pixels a raw sample, unless that is 0. */
IMF_FN void paint_run(imf_dst dst, pixel_run run, uint32_t raw)
{
    if (raw == 0)
        return;
    for (int column = run.x0; column < run.x1; column++)
        imf_put_raw(dst, column, run.y, 0, raw);
}

#endif
