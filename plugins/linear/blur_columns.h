/* Launches the kernels that blur along y alone. */
#ifndef PLUGINS_LINEAR_BLUR_COLUMNS_H
#define PLUGINS_LINEAR_BLUR_COLUMNS_H

#include "gaussian_weights.h"

#include "linear/gaussian_columns.h"

#include <imgfilter/plugin.h>

/* Blurs src into dst, which is of the same type. The sigma is a small one. */
imf_status blur_columns(const imf_job *job, imf_buffer src, imf_buffer dst, gaussian_lines lines,
                        gaussian_taps taps, int truncates);

/* Returns new planes of `rows` rows, blurred with any sigma. `floats` is released. */
imf_buffer blur_float_columns(const imf_job *job, imf_buffer floats, gaussian_lines lines, int rows,
                              gaussian_shape shape);

/* Returns how far from an output lie the samples that make it, on a line of `length`. */
int blur_reach(gaussian_shape shape, int length);

#endif
