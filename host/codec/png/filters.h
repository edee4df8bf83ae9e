/* Applies PNG's row filters. */
#ifndef CODEC_PNG_FILTERS_H
#define CODEC_PNG_FILTERS_H

#include "codec/png/predict.h"

#include <stddef.h>

/* The three rows have `size` bytes, in pixels of `pixel_bytes`, and must not overlap. */
void filter_row(row_filter filter, const uint8_t *row, const uint8_t *above, uint8_t *filtered,
                size_t size, int pixel_bytes);

/* Returns the filter that leaves the smallest differences. `filtered` is scratch memory. */
row_filter filter_choose(const uint8_t *row, const uint8_t *above, uint8_t *filtered, size_t size,
                         int pixel_bytes);

#endif
