/* Chooses and launches the kernels of median-3d. */
#ifndef PLUGINS_RANK_3D_MEDIANS_H
#define PLUGINS_RANK_3D_MEDIANS_H

#include "window.h"

imf_status launch_medians(const imf_job *job, const ball_window *window);

#endif
