/* PNG's row filters, which store each byte as its difference from a prediction. */
#ifndef CODEC_PNG_FILTERS_H
#define CODEC_PNG_FILTERS_H

#include <stddef.h>
#include <stdint.h>

typedef enum row_filter {
    FILTER_NONE,
    FILTER_SUB,
    FILTER_UP,
    FILTER_AVERAGE,
    FILTER_PAETH,
    FILTER_COUNT,
} row_filter;

/* How many bytes after `filtered` and `above` unfilter_row may read, and after `row` spoil. */
enum { UNFILTER_SLACK = 16 };

/* Rows have `size` bytes, in pixels of `pixel_bytes`: 1, 2, 3, 4, 6 or 8. None overlap. */
void filter_row(row_filter filter, const uint8_t *row, const uint8_t *above, uint8_t *filtered,
                size_t size, int pixel_bytes);
void unfilter_row(row_filter filter, const uint8_t *filtered, const uint8_t *above, uint8_t *row,
                  size_t size, int pixel_bytes);

/* The filter that leaves the smallest differences. Spoils `filtered`. */
row_filter filter_choose(const uint8_t *row, const uint8_t *above, uint8_t *filtered, size_t size,
                         int pixel_bytes);

#endif
