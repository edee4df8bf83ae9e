/* Turns an 8-bit RGB slice into indexes of a palette that is already known. */
#ifndef CODEC_PIXELS_PALETTE_H
#define CODEC_PIXELS_PALETTE_H

#include "image/stream.h"

typedef struct indexed_image {
    uint8_t *rows; /* from malloc; indexes packed from the top bit */
    size_t row_bytes;
    int bits; /* 1, 2, 4 or 8: the fewest that will do */
} indexed_image;

/* `rows` is NULL if a pixel is not in the palette. False when memory runs out. */
bool palette_index(const slice *from, const slice_facts *facts, indexed_image *image);

#endif
