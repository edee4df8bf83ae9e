/* Launches the kernels that blur floats along one axis. */
#ifndef PLUGINS_LINEAR_BLUR_AXIS_H
#define PLUGINS_LINEAR_BLUR_AXIS_H

#include "gaussian_weights.h"

#include "linear/gaussian_axis.h"

#include <imgfilter/plugin.h>

/* Returns new planes that hold `count` samples of each line, from lines.dst_start on, blurred.
 * `floats` is released. */
imf_buffer blur_axis(const imf_job *job, imf_buffer floats, gaussian_lines lines, int count,
                     gaussian_shape shape);

/* Returns how far from an output lie the samples that make it, on a line of `length`. */
int blur_reach(gaussian_shape shape, int length);

#endif
