/* Turns an image upright. Orientations are numbered as in EXIF and TIFF. */
#ifndef CODEC_PIXELS_ORIENTATION_H
#define CODEC_PIXELS_ORIENTATION_H

#include "image/stream.h"

static inline bool orientation_is_upright(int orientation)
{
    return orientation < 2 || orientation > 8;
}

/* Exchanges x and y if the orientation does. Doing it again undoes it. */
void orientation_apply_to_shape(int orientation, imf_image *shape);

/* Bytes in a stored plane: to the upright top left, and for a step right or down from it. */
typedef struct orientation_steps {
    int64_t origin, right, down;
} orientation_steps;

orientation_steps orientation_steps_of(int orientation, const imf_buffer *stored);

void orientation_apply(int orientation, const slice *stored, const slice *upright);

#endif
