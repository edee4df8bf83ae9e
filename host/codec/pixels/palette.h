/* Turns an 8-bit RGB slice into indexes of a palette that is already known. */
#ifndef CODEC_PIXELS_PALETTE_H
#define CODEC_PIXELS_PALETTE_H

#include "image/stream.h"

typedef struct indexed_image {
    uint8_t *rows; /* from malloc; indexes packed from the top bit */
    size_t row_bytes;
    int bits;
} indexed_image;

/* Whether a slice is of a kind that can be stored as indexes, and has a palette. */
bool palette_applies(const slice *from, const slice_facts *facts);

/* The fewest of 1, 2, 4 or 8 bits that can index the palette. */
int palette_index_bits(const slice_facts *facts);

/* `rows` is NULL if a pixel is not in the palette. False when memory runs out. */
bool palette_index(const slice *from, const slice_facts *facts, indexed_image *image);

#endif
