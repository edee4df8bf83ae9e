/* The sweeps row by row, skipping the background. One thread goes down and one up, each sweeping
 * in both directions; they swap halves of the image between two launches, and so never meet. */
#include "distance.h"

enum { SQUARES_IN_CACHE_LINE = 16 };

/* The sources of a row as each of the two sweeps left them, with a column outside either end. */
typedef struct row_sources {
    uint32_t *rightward, *leftward;
} row_sources;

IMF_FN row_sources sources_of_row(imf_dst_u32 sources, int count, int layer)
{
    const int first = count & 1 ? 2 : 0;
    const row_sources row = {IMF_ROW(sources, first, layer) + 1,
                             IMF_ROW(sources, first + 1, layer) + 1};
    return row;
}

IMF_FN uint32_t sweep_pixel(const uint32_t *above, int x, int step, uint32_t beside,
                            uint32_t *squares)
{
    const nearest_source nearest = inherit_source(above[x], above[x - step], beside);
    squares[x] = nearest.square < squares[x] ? nearest.square : squares[x];
    return nearest.offset;
}

/* Each pixel waits for the one before, so the two directions are interleaved to overlap. */
IMF_FN void sweep_run(row_sources above, row_sources row, int first, int last, uint32_t *squares)
{
    uint32_t rightward = row.rightward[first - 1], leftward = row.leftward[last + 1];
    for (int x = first, mirrored = last; x <= last; x++, mirrored--) {
        row.rightward[x] = rightward = sweep_pixel(above.rightward, x, 1, rightward, squares);
        row.leftward[mirrored] = leftward =
            sweep_pixel(above.leftward, mirrored, -1, leftward, squares);
    }
}

IMF_FN int find_pixel(const uint8_t *pixels, int from, int width, uint8_t value)
{
    const uint8_t *found = memchr(pixels + from, value, width - from);
    return found ? (int)(found - pixels) : width;
}

/* Objects mostly go on below or above a run, so its part of `later_squares` is prefetched. */
IMF_FN void sweep_row(const uint8_t *pixels, int width, row_sources above, row_sources row,
                      uint32_t *squares, const uint32_t *later_squares)
{
    memset(row.rightward, 0, width * sizeof(uint32_t));
    memset(row.leftward, 0, width * sizeof(uint32_t));
    for (int x = find_pixel(pixels, 0, width, 255); x < width;) {
        const int end = find_pixel(pixels, x, width, 0);
        for (int column = x; column < end; column += SQUARES_IN_CACHE_LINE)
            __builtin_prefetch(later_squares + column, 1);
        __builtin_prefetch(later_squares + end, 1);
        sweep_run(above, row, x, end - 1, squares);
        x = find_pixel(pixels, end, width, 255);
    }
}

/* Over two layers for each plane of the mask: down and up. `sources` has SWEEP_ROWS for each layer,
 * two wider than the mask. */
IMF_TUNED_KERNEL(sweep_rows, IMF_BLOCK(1, 1), IMF_TILE(1, 1), (imf_src_u8, mask),
                 (imf_dst_u32, sources), (int, half), (uint32_t *, squares))
{
    const int plane = tile.z / 2, upward = tile.z % 2;
    squares += plane_start(plane, mask.width, mask.height);
    const int first_half = (mask.height + upward) / 2;
    for (int row = 0; half == 0 && row < sources.height; row++)
        for (int x = 0; x < sources.width; x++)
            IMF_AT(sources, x, row, tile.z) = NO_SOURCE;

    for (int count = half ? first_half : 0; count < (half ? mask.height : first_half); count++) {
        const int y = upward ? mask.height - 1 - count : count;
        const int next = imf_clamp(upward ? y - 1 : y + 1, 0, mask.height - 1);
        sweep_row(IMF_ROW(mask, y, plane), mask.width, sources_of_row(sources, count - 1, tile.z),
                  sources_of_row(sources, count, tile.z), squares + framed_index(0, y, mask.width),
                  squares + framed_index(0, next, mask.width));
    }
}
