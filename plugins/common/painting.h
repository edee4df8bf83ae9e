/* Fills rectangles and places one image on another. Whatever falls outside `dst` is left out, and a
 * failure sticks to the job. */
#ifndef PLUGINS_COMMON_PAINTING_H
#define PLUGINS_COMMON_PAINTING_H

#include <imgfilter/plugin.h>

/* For setup(): refuses a value that the input's samples cannot hold. NaN, for none, passes. */
imf_status check_paint_value(const imf_job *job, double value);

/* Returns the sample that holds a value in `image`. Integers drop the fraction, as in ImageJ. */
float sample_of_value(const imf_image *image, double value);

void paint(const imf_job *job, imf_buffer dst, imf_rect area, float sample);

/* Copies `src` so that its top left pixel lies at (x, y), and returns the area that it covered. */
imf_rect place(const imf_job *job, imf_buffer dst, imf_buffer src, int32_t x, int32_t y);

/* Places `src` as `place` does, and paints the rest of `dst` with `background`. */
void place_on_canvas(const imf_job *job, imf_buffer dst, imf_buffer src, int32_t x, int32_t y,
                     float background);

#endif
