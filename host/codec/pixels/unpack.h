/* Turns pixels as any file stores them into a slice's samples. */
#ifndef CODEC_PIXELS_UNPACK_H
#define CODEC_PIXELS_UNPACK_H

#include "image/stream.h"

typedef enum sample_format { SAMPLE_UNSIGNED, SAMPLE_SIGNED, SAMPLE_FLOAT } sample_format;

typedef enum color_model {
    MODEL_DIRECT,  /* the samples are the slice's planes */
    MODEL_INDEXED, /* an index, then alpha unless the palette has it */
    MODEL_CMYK,    /* four inks, then alpha */
} color_model;

typedef struct palette_color {
    uint8_t rgba[4];
} palette_color;

/* Samples of 8, 16, 32 or 64 bits are little-endian; others are packed from the top bit. */
typedef struct pixel_layout {
    color_model model;
    sample_format format;
    int bits;
    int samples;      /* in a stored pixel, including any that the slice leaves out */
    int first_sample; /* the first that it takes */
    /* If not 0, each sample has a row to itself, and this many bytes lie from one to the next. */
    size_t plane_stride;
    bool inverted;                /* 0 is white, or full ink */
    bool stretched;               /* samples of under 8 bits are scaled to 0..255 */
    const palette_color *palette; /* of 2^bits colours */
} pixel_layout;

/* What holds such samples; 0 if they are of a kind that we cannot read. */
imf_type pixel_layout_type(const pixel_layout *layout);

/* The first `count` pixels of a stored row go to row y, from column x on. */
void unpack_row(const pixel_layout *layout, const uint8_t *row, const slice *into, int32_t x,
                int32_t y, int32_t count);

#endif
