/* Lays out the window of a 3-D rank filter. */
#ifndef PLUGINS_RANK_3D_WINDOW_H
#define PLUGINS_RANK_3D_WINDOW_H

#include "../common/volumes.h"

#include "rank_3d/ball.h"

typedef struct ball_window {
    ball shape;
    ball_row *rows; /* in raster order */
} ball_window;

/* Makes ImageJ's window for these radii, in the job's memory. */
imf_status make_window(const imf_job *job, along_axes radii, ball_window *made);

/* Returns the shape as the kernels of this call of run() take it. */
ball shape_for_run(const imf_job *job, const ball_window *window);

#endif
