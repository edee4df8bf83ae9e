/* Lists a window's rows for the kernel of rank_3d/min_max.h, and launches it. */
#ifndef PLUGINS_RANK_3D_EXTREMES_H
#define PLUGINS_RANK_3D_EXTREMES_H

#include "window.h"

imf_status launch_min_max(const imf_job *job, const ball_window *window, int is_min);

#endif
