/* Between a slice's planes and the interleaved pixels of a file, which need not be aligned. */
#ifndef CODEC_PIXELS_INTERLEAVE_H
#define CODEC_PIXELS_INTERLEAVE_H

#include "image/stream.h"

enum { MAX_PLANES = 4 };

static inline int slice_plane_count(const slice *s)
{
    return s->colors.depth + (s->alpha.data != NULL);
}

static inline size_t slice_pixel_bytes(const slice *s)
{
    return (size_t)slice_plane_count(s) * imf_type_size(s->colors.type);
}

/* Of one interleaved row. */
static inline size_t slice_row_bytes(const slice *s)
{
    return slice_pixel_bytes(s) * s->colors.width;
}

/* `count` pixels to row y, from column x on. */
void pixels_split(const uint8_t *pixels, const slice *into, int32_t x, int32_t y, int32_t count);

/* The whole of row y. */
void pixels_join(const slice *from, int32_t y, uint8_t *pixels);

/* Reverses the bytes of each sample, of 1, 2, 4 or 8 bytes, in place. */
void samples_swap(uint8_t *samples, int sample_bytes, size_t count);

/* Turns signed 16-bit samples into ones offset by 32768, or back, in place. */
void samples_toggle_sign(uint8_t *samples, size_t count);

#endif
