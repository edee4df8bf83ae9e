/* Takes one tile after another. It sorts the region's positions by radix, and then follows the
 * medians of all the columns down together, so that the counting vectorises. */
#include "sliding_median.h"

/* Returns how many are not NaN. */
IMF_FN int load_region(uint32_t *restrict keys, const sorted_region *region, imf_src src)
{
    const int first = imf_max(-region->x, 0), end = imf_min(src.width - region->x, region->width);
    for (int y = 0; y < region->height; y++) {
        uint32_t *row = keys + y * region->width;
        const int source = row_inside(src, region->y + y);
        for (int x = first; x < end; x++)
            row[x] = key_of(src.type, imf_get_raw(src, region->x + x, source, region->z));
        for (int x = 0; x < first; x++)
            row[x] = row[first];
        for (int x = end; x < region->width; x++)
            row[x] = row[end - 1];
    }
    int not_nan = region->width * region->height;
    for (int i = 0; i < region->width * region->height && src.type == IMF_F32; i++)
        not_nan -= keys[i] == NAN_KEY;
    return not_nan;
}

/* A radix sort, a byte of the keys at a time. */
IMF_FN void sort_region(sorted_region *region, const uint32_t *keys, int bytes, uint16_t *order,
                        uint16_t *spare)
{
    const int count = region->width * region->height;
    for (int y = 0; y < region->height; y++)
        for (int x = 0; x < region->width; x++)
            order[y * region->width + x] = (uint16_t)(y << 8 | x);

    uint32_t next[sizeof *keys][256];
    memset(next, 0, bytes * sizeof *next);
    for (int i = 0; i < count; i++)
        for (int byte = 0; byte < bytes; byte++)
            next[byte][keys[i] >> 8 * byte & 0xff]++;

    for (int byte = 0; byte < bytes; byte++) {
        for (uint32_t digit = 0, place = 0; digit < 256; digit++) {
            const uint32_t pixels = next[byte][digit];
            next[byte][digit] = place;
            place += pixels;
        }
        for (int i = 0; i < count; i++)
            spare[next[byte][keys[index_of(region, order[i])] >> 8 * byte & 0xff]++] = order[i];
        uint16_t *const sorted = spare;
        spare = order;
        order = sorted;
    }
    for (int i = 0; i < count; i++)
        spare[index_of(region, order[i])] = (uint16_t)i;
    region->order = order;
    region->ranks = spare;
}

/* For each window of row y, how many more of its pixels are below its rank after a step down.
 * Lanes past the tile's width read on into the scratch memory, and mean nothing. */
IMF_FN void gains_below(int16_t *restrict gains, const uint16_t *ranks, const sorted_region *region,
                        disc window, int y)
{
    int16_t sums[TILE_MAX_SIDE] = {0};
    for (int dx = -window.reach; dx <= window.reach; dx++) {
        const int span = disc_span(window, dx), x = window.reach + dx;
        const uint16_t *leaving = region->ranks + (y - span) * region->width + x;
        const uint16_t *coming = region->ranks + (y + span + 1) * region->width + x;
        for (int i = 0; i < TILE_MAX_SIDE; i++)
            sums[i] = (int16_t)(sums[i] + (leaving[i] >= ranks[i]) - (coming[i] >= ranks[i]));
    }
    memcpy(gains, sums, sizeof sums);
}

IMF_FN void step_down(sliding_window *windows, int count, int y, const sorted_region *region,
                      disc window, bool nan)
{
    uint16_t ranks[TILE_MAX_SIDE] = {0};
    int16_t gains[TILE_MAX_SIDE];
    for (int i = 0; i < count; i++)
        ranks[i] = (uint16_t)windows[i].pivot;
    gains_below(gains, ranks, region, window, y);
    for (int i = 0; i < count; i++) {
        windows[i].below += gains[i];
        windows[i].y++;
    }
    if (!nan)
        return;
    for (int i = 0; i < count; i++)
        ranks[i] = (uint16_t)region->not_nan;
    gains_below(gains, ranks, region, window, y);
    for (int i = 0; i < count; i++)
        windows[i].not_nan += gains[i];
}

IMF_FN void slide_down_columns(const sorted_region *region, imf_src src, imf_dst dst, disc window,
                               bool avx2)
{
    const int reach = window.reach, count = region->width - 2 * reach;
    const bool nan = holds_nan(region, src.type);
    sliding_window windows[TILE_MAX_SIDE];
    for (int i = 0; i < count; i++)
        windows[i] = start_window(region, window, reach + i, reach, nan);
    for (int y = reach; y < region->height - reach; y++) {
        if (y > reach)
            step_down(windows, count, y - 1, region, window, nan);
        for (int i = 0; i < count; i++) {
            sliding_window at = windows[i];
            put_median(&at, region, src, dst, window, avx2);
            windows[i] = at;
        }
    }
}

IMF_TUNED_KERNEL(MEDIAN_SORTED_TILES)
{
    if (plan.only_nan && !*nan_seen)
        return;
    uint16_t *order = tile.scratch, *spare = order + plan.capacity;
    uint32_t *keys = (uint32_t *)(spare + plan.capacity);
    for (int worker = tile.y0; worker < tile.y1; worker++) {
        for (int index = worker; index < plan.count; index += plan.workers) {
            sorted_region region = region_of_tile(plan, window, index, tile.z);
            region.not_nan = load_region(keys, &region, src);
            if (plan.only_nan && !holds_nan(&region, src.type))
                continue;
            sort_region(&region, keys, imf_type_size(src.type), order, spare);
            slide_down_columns(&region, src, dst, window, avx2);
        }
    }
}
