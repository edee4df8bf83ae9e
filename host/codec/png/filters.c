#include "codec/png/filters.h"

#include <stdlib.h>
#include <string.h>

ALWAYS_INLINE void subtract(row_filter filter, const uint8_t *restrict row,
                            const uint8_t *restrict above, uint8_t *restrict filtered, size_t size,
                            size_t step)
{
    for (size_t i = 0; i < step; i++)
        filtered[i] = row[i] - predict(filter, 0, above[i], 0);
    for (size_t i = step; i < size; i++)
        filtered[i] = row[i] - predict(filter, row[i - step], above[i], above[i - step]);
}

ALWAYS_INLINE void filter_row_loop(row_filter filter, const uint8_t *row, const uint8_t *above,
                                   uint8_t *filtered, size_t size, int pixel_bytes)
{
    if (filter == FILTER_SUB)
        subtract(FILTER_SUB, row, above, filtered, size, pixel_bytes);
    else if (filter == FILTER_UP)
        subtract(FILTER_UP, row, above, filtered, size, pixel_bytes);
    else if (filter == FILTER_AVERAGE)
        subtract(FILTER_AVERAGE, row, above, filtered, size, pixel_bytes);
    else if (filter == FILTER_PAETH)
        subtract(FILTER_PAETH, row, above, filtered, size, pixel_bytes);
    else
        memcpy(filtered, row, size);
}

VECTORISED(filter_row,
           (row_filter filter, const uint8_t *row, const uint8_t *above, uint8_t *filtered,
            size_t size, int pixel_bytes),
           (filter, row, above, filtered, size, pixel_bytes))

row_filter filter_choose(const uint8_t *row, const uint8_t *above, uint8_t *filtered, size_t size,
                         int pixel_bytes)
{
    row_filter best = FILTER_NONE;
    uint64_t least = UINT64_MAX;
    for (row_filter filter = 0; filter < FILTER_COUNT; filter++) {
        filter_row(filter, row, above, filtered, size, pixel_bytes);
        uint64_t cost = 0;
        for (size_t i = 0; i < size; i++)
            cost += abs((int8_t)filtered[i]);
        if (cost < least) {
            least = cost;
            best = filter;
        }
    }
    return best;
}
