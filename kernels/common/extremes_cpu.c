/* Finds a tile's extremes in loops that vectorise, and merges them into `keys`. */
#include "extremes.h"

enum { EXTREMES_LANES = 32 };

IMF_FN void extremes_of_integers(imf_tile tile, imf_src src, uint32_t *keys)
{
    uint16_t low = UINT16_MAX, high = 0;
    for (int y = tile.y0; y < tile.y1; y++) {
        for (int x = tile.x0; x < tile.x1; x++) {
            const uint16_t v = (uint16_t)imf_get_raw(src, x, y, tile.z);
            low = v < low ? v : low;
            high = v > high ? v : high;
        }
    }
    extremes_merge(keys, low, high);
}

IMF_FN void extremes_of_floats(imf_tile tile, imf_src src, uint32_t *keys)
{
    /* A running pair for each lane vectorises; a single pair of floats would not. */
    float low[EXTREMES_LANES], high[EXTREMES_LANES];
    for (int lane = 0; lane < EXTREMES_LANES; lane++) {
        low[lane] = IMF_INFINITY;
        high[lane] = -IMF_INFINITY;
    }
    for (int y = tile.y0; y < tile.y1; y++) {
        for (int x = tile.x0; x < tile.x1; x += EXTREMES_LANES) {
            const int lanes = imf_min(tile.x1 - x, EXTREMES_LANES);
            for (int lane = 0; lane < lanes; lane++) {
                const float v = imf_get(src, x + lane, y, tile.z);
                low[lane] = imf_minf(low[lane], v);
                high[lane] = imf_maxf(high[lane], v);
            }
        }
    }
    for (int lane = 1; lane < EXTREMES_LANES; lane++) {
        low[0] = imf_minf(low[0], low[lane]);
        high[0] = imf_maxf(high[0], high[lane]);
    }
    extremes_merge(keys, low[0], high[0]);
}

IMF_FN void merge_tile(imf_tile tile, imf_src src, uint32_t *keys)
{
    if (src.type == IMF_F32)
        extremes_of_floats(tile, src, keys);
    else
        extremes_of_integers(tile, src, keys);
}

IMF_TUNED_KERNEL(EXTREMES)
{
    merge_tile(tile, src, keys);
}

IMF_TUNED_KERNEL(PLANE_EXTREMES)
{
    merge_tile(tile, src, keys + tile.z * step);
}

IMF_TUNED_KERNEL(PARTIAL_EXTREMES)
{
    uint32_t found[2] = {0, 0};
    merge_tile(tile, src, found);
    for (int64_t y = tile.y0; y < tile.y1; y += EXTREMES_HEIGHT)
        for (int64_t x = tile.x0; x < tile.x1; x += EXTREMES_WIDTH)
            memcpy(keys + 2 * extremes_tiles_before(src.width, src.height, (int)x, (int)y, tile.z),
                   found, sizeof found);
}
