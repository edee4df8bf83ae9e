/* Objects are held as their runs: stretches of foreground within a row, in raster order. */
#ifndef KERNELS_COMMON_RUNS_H
#define KERNELS_COMMON_RUNS_H

#include "atomics.h"
#include "bits.h"

typedef struct pixel_run {
    int32_t x0, x1, y; /* columns x0 to x1 - 1 */
    uint32_t object;   /* from 0 */
} pixel_run;

/* A kernel over lanes has a row of items for each run, which share its pixels. That makes a GPU's
 * loads and stores lie together. */
enum { GPU_RUN_LANES = 8, RUN_LANES = IMF_GPU ? GPU_RUN_LANES : 1 };

/* Shares the offsets of a run's pixels, from its first, among its lanes. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FOR_RUN_PIXELS(i, run, lane) for (int i = (lane); i < (run).x1 - (run).x0; i += RUN_LANES)
/* NOLINTEND(bugprone-macro-parentheses) */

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

#endif
