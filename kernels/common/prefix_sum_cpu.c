#include "prefix_sum.h"

IMF_TUNED_KERNEL(SUM_WITHIN_CHUNKS)
{
    for (int start = tile.x0; start < tile.x1; start += PREFIX_SUM_CHUNK) {
        const int end = imf_min(start + PREFIX_SUM_CHUNK, tile.x1);
        uint32_t sum = 0;
        for (int i = start; i < end; i++) {
            const uint32_t value = values[i];
            values[i] = sum;
            sum += value;
        }
        totals[start / PREFIX_SUM_CHUNK] = sum;
    }
}
