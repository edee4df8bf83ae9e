/* Plans a GPU's medians of large windows, which rank_3d/median.h describes. */
#ifndef PLUGINS_RANK_3D_BIT_PLANES_H
#define PLUGINS_RANK_3D_BIT_PLANES_H

#include "window.h"

imf_status select_by_planes(const imf_job *job, const ball_window *window);

#endif
