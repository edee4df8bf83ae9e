/* Decides what the samples of a palette image are: its indices, gray levels or colours. */
#ifndef CODEC_PIXELS_PALETTE_KIND_H
#define CODEC_PIXELS_PALETTE_KIND_H

#include "codec/pixels/unpack.h"
#include "codec/read_options.h"

typedef enum palette_kind {
    PALETTE_IS_RAMP,      /* the indices are gray levels, and the palette is their lookup table */
    PALETTE_IS_LABELS,    /* the same by request, and without the palette's transparency */
    PALETTE_IS_GRAY,      /* the samples are the entries' gray levels */
    PALETTE_IS_COLORS,    /* the samples are the entries' colours, by request */
    PALETTE_IS_UNDECIDED, /* the same, though the indices may be labels */
} palette_kind;

palette_kind palette_classify(const palette_color *palette, int count, palette_meaning requested);

static inline bool palette_keeps_indices(palette_kind kind)
{
    return kind == PALETTE_IS_RAMP || kind == PALETTE_IS_LABELS;
}

/* Sets the colours and flags of an image whose palette is of this kind. */
void palette_describe(palette_kind kind, imf_image *shape);

/* A short palette is padded with black, and a long one is sampled evenly. */
void palette_to_lut(const palette_color *palette, int count, imf_lut *lut);

#endif
