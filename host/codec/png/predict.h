/* PNG's row filters, which store each byte as its difference from a prediction. */
#ifndef CODEC_PNG_PREDICT_H
#define CODEC_PNG_PREDICT_H

#include "codec/pixels/vectorise.h"

#include <stdint.h>

typedef enum row_filter {
    FILTER_NONE,
    FILTER_SUB,
    FILTER_UP,
    FILTER_AVERAGE,
    FILTER_PAETH,
    FILTER_COUNT,
} row_filter;

ALWAYS_INLINE uint8_t lesser(uint8_t a, uint8_t b)
{
    return a < b ? a : b;
}

ALWAYS_INLINE uint8_t greater(uint8_t a, uint8_t b)
{
    return a > b ? a : b;
}

/* Whichever neighbour is nearest to left + up - corner. That is the corner only if it lies in the
 * middle third between the others. No value here needs more than 8 bits, so a vector holds many. */
ALWAYS_INLINE uint8_t paeth(uint8_t left, uint8_t up, uint8_t corner)
{
    const uint8_t low = lesser(left, up), high = greater(left, up);
    const uint8_t rise = greater(high, corner) - corner, fall = corner - lesser(low, corner);
    const uint8_t high_or_corner = fall <= (uint8_t)(rise / 2) ? high : corner;
    return rise <= (uint8_t)(fall / 2) ? low : high_or_corner;
}

/* With masks in place of branches, this vectorises even if each byte has its own filter. */
ALWAYS_INLINE uint8_t predict(uint8_t filter, uint8_t left, uint8_t up, uint8_t corner)
{
    const uint8_t average = (left & up) + ((left ^ up) >> 1), nearest = paeth(left, up, corner);
    return (left & -(filter == FILTER_SUB)) | (up & -(filter == FILTER_UP)) |
           (average & -(filter == FILTER_AVERAGE)) | (nearest & -(filter == FILTER_PAETH));
}

#endif
