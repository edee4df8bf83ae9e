/* Works into a slice's samples what its format has no other way to say. */
#ifndef CODEC_PIXELS_APPEARANCE_H
#define CODEC_PIXELS_APPEARANCE_H

#include "image/stream.h"

/* Shows gray8 through a lookup table. `into` has three colours, or one if the table is gray. */
void slice_apply_lut(const slice *from, const imf_lut *lut, const imf_buffer *into);

/* Divides premultiplied colours, of 8 or 16 bits, by their alpha. */
void slice_divide_by_alpha(const slice *from, const imf_buffer *into);

#endif
