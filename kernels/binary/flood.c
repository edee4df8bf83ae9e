/* The kernels of flood.h, in running order. A warp takes a tile, and each lane some of its rows. */
#include "flood.h"

#include "common/atomics.h"
#include "common/packing.h"
#include "common/warp.h"

enum { LANE_ROWS = PADDED_HEIGHT / WARP_SIZE };

#define TILE_KERNEL(name, ...)                                                                     \
    IMF_TUNED_KERNEL(name, IMF_BLOCK(GPU_WARP_SIZE, 1), IMF_TILE(1, 1), (flood_grid, grid),        \
                     (flood_tile *, tiles), (padded_tile *, padded), __VA_ARGS__)

/* Returns the index in the strips of a padded tile's first row. */
IMF_FN int padded_start(flood_grid grid, int index)
{
    return strip_word(grid, index / grid.down, index % grid.down * FLOOD_TILE_HEIGHT - FLOOD_HALO);
}

IMF_FN bool is_tile_row(int row)
{
    return row >= FLOOD_HALO && row < PADDED_HEIGHT - FLOOD_HALO;
}

IMF_FN bool has_level(const level_set *levels, int level)
{
    return levels->words[level / 32] >> level % 32 & 1;
}

/* Returns the levels of the eight pixels from `x`, with 0 outside the image. */
IMF_FN uint64_t eight_levels(imf_src_u8 levels, int x, int y)
{
    if (x < 0 || x >= levels.width || y < 0 || y >= levels.height)
        return 0;
    const uint64_t inside = ~0ull >> 8 * imf_max(x + 8 - levels.width, 0);
    return *(const eight_pixels *)&IMF_AT(levels, x, y, 0) & inside;
}

/* Makes a word of each bit of the levels in a padded row, and marks those levels in `occurs`. */
IMF_FN void pack_row(imf_src_u8 levels, int left, int y, uint64_t words[LEVEL_BITS],
                     uint8_t *occurs)
{
    for (int x = 0; x < PADDED_WIDTH; x += 8) {
        const uint64_t eight = eight_levels(levels, left + x, y);
        if (eight == 0)
            continue;
        IMF_UNROLL
        for (int bit = 0; bit < LEVEL_BITS; bit++)
            words[bit] |= (uint64_t)pack_top_bits(eight << (7 - bit) & EACH_BYTE(0x80)) << x;
        IMF_UNROLL
        for (int i = 0; i < 8; i++)
            occurs[eight >> 8 * i & 0xff] = 1;
    }
}

/* Fills in a padded tile, and sets its own summits. `set` is at its first row. */
IMF_FN void pack_tile(imf_src_u8 levels, int left, int top, padded_tile *bits, uint64_t *set,
                      uint8_t *occurs)
{
    BLOCK_SHARED uint64_t inside[PADDED_HEIGHT];
    FOR_BLOCK (row, PADDED_HEIGHT) {
        uint64_t words[LEVEL_BITS] = {0}, any = 0, summits = TILE_BITS;
        pack_row(levels, left, top + row, words, occurs);
        const uint64_t may_wait = row > 0 && row < PADDED_HEIGHT - 1 ? ~0ull >> 2 << 1 : 0;
        IMF_UNROLL
        for (int bit = 0; bit < LEVEL_BITS; bit++) {
            bits->level_bits[bit][row] = words[bit] & may_wait;
            any |= words[bit];
            summits &= words[bit];
        }
        inside[row] = any & any << 1 & any >> 1;
        if (is_tile_row(row))
            set[row] = summits;
    }
    block_sync();
    FOR_BLOCK (row, PADDED_HEIGHT) {
        const int above = imf_max(row - 1, 0), below = imf_min(row + 1, PADDED_HEIGHT - 1);
        bits->rim[row] = ~(inside[above] & inside[row] & inside[below]);
        bits->waiting[row] = 0;
    }
}

/* Over tiles, which start as zeros. */
TILE_KERNEL(start_flood, (imf_src_u8, levels), (uint64_t *, set), (flood_progress *, progress))
{
    BLOCK_SHARED uint8_t occurs[SUMMIT_LEVEL + 1];
    for (int index = tile.x0; index < tile.x1; index++) {
        FOR_BLOCK (level, SUMMIT_LEVEL + 1)
            occurs[level] = 0;
        block_sync();
        pack_tile(levels, index / grid.down * FLOOD_TILE_WIDTH - FLOOD_HALO,
                  index % grid.down * FLOOD_TILE_HEIGHT - FLOOD_HALO, &padded[index],
                  set + padded_start(grid, index), occurs);
        FOR_BLOCK (word, (SUMMIT_LEVEL + 1) / 32) {
            uint32_t bits = 0;
            for (int bit = 0; bit < 32; bit++)
                bits |= (uint32_t)occurs[32 * word + bit] << bit;
            tiles[index].levels.words[word] = bits;
            set_shared_bits(&progress->levels.words[word], bits);
        }
    }
}

/* Brings the waiting pixels of a lane's rows down to `level`. The bits of the levels are read only
 * if it `occurs`, and in the order that they lie in, because memory sets a CPU's pace here. */
IMF_FN void lower_waiting(padded_tile *bits, int level, bool occurs)
{
    const int first = LANE * LANE_ROWS;
    uint64_t at_level[LANE_ROWS];
    for (int i = 0; i < LANE_ROWS; i++)
        at_level[i] = occurs ? ~0ull : 0;
    for (int bit = 0; occurs && bit < LEVEL_BITS; bit++) {
        const uint64_t flip = level >> bit & 1 ? 0 : ~0ull;
        for (int i = 0; i < LANE_ROWS; i++)
            at_level[i] &= bits->level_bits[bit][first + i] ^ flip;
    }
    for (int i = 0; i < LANE_ROWS; i++)
        bits->waiting[first + i] = (bits->waiting[first + i] & bits->rim[first + i]) | at_level[i];
}

IMF_FN uint64_t row_of_lane(int lane, uint64_t row)
{
    const uint64_t high = warp_value_of(lane % WARP_SIZE, (uint32_t)(row >> 32));
    return high << 32 | warp_value_of(lane % WARP_SIZE, (uint32_t)row);
}

/* `from` and `to` hold a lane's rows, and room for one more at either end. Returns false if no
 * pass could have set a pixel. */
IMF_FN bool take_pass(uint64_t *from, uint64_t *to, const uint64_t *waiting, int pass)
{
    from[0] = row_of_lane(LANE + WARP_SIZE - 1, from[LANE_ROWS]);
    from[LANE_ROWS + 1] = row_of_lane(LANE + 1, from[1]);
    uint64_t any = 0;
    IMF_INDEPENDENT
    for (int i = 0; i < LANE_ROWS; i++) {
        const three_rows set = {from[i], from[i + 1], from[i + 2]};
        const uint64_t settable = settable_pixels(set) & waiting[i];
        to[i + 1] = set.own | (settable & set_behind(set, pass));
        any |= settable;
    }
    return warp_any(any != 0);
}

/* The columns in which a step has set a tile's pixels: in any row, and in the halos of the
 * tiles above and below. */
typedef struct tile_changes {
    uint64_t anywhere, at_top, at_bottom;
} tile_changes;

/* Stores a lane's rows, if they are the tile's. The pointers are at its first padded row. */
IMF_FN tile_changes store_rows(const uint64_t *rows, const uint64_t *before, uint64_t *after)
{
    tile_changes changes = {0, 0, 0};
    IMF_INDEPENDENT
    for (int i = IMF_GPU ? 0 : FLOOD_HALO; i < LANE_ROWS - (IMF_GPU ? 0 : FLOOD_HALO); i++) {
        const int64_t row = LANE * LANE_ROWS + i;
        if (IMF_GPU && !is_tile_row((int)row))
            continue;
        after[row] = rows[i] & TILE_BITS;
        const uint64_t added = rows[i] & TILE_BITS & ~before[row];
        changes.anywhere |= added;
        changes.at_top |= added & (0 - (uint64_t)(row < 2 * (int64_t)FLOOD_HALO));
        changes.at_bottom |= added & (0 - (uint64_t)(row >= FLOOD_TILE_HEIGHT));
    }
    return changes;
}

/* Makes this tile due, and each whose halo may have changed. So both copies
 * of its set pixels are alike by the time that it rests. */
IMF_FN void wake_tiles(flood_grid grid, flood_tile *tiles, int index, tile_changes changes,
                       uint32_t step)
{
    if (!warp_any(changes.anywhere != 0))
        return;
    const int column = index / grid.down, row = index % grid.down;
    const int left = column - warp_any(column > 0 && changes.anywhere << FLOOD_TILE_WIDTH);
    const int right =
        column + warp_any(column + 1 < grid.across && changes.anywhere >> FLOOD_TILE_WIDTH);
    const int top = row - warp_any(row > 0 && changes.at_top);
    const int bottom = row + warp_any(row + 1 < grid.down && changes.at_bottom);
    for (int x = left; LANE == 0 && x <= right; x++)
        for (int y = top; y <= bottom; y++)
            store_shared_word(&tiles[x * grid.down + y].due, step);
}

/* Takes the passes of a step in one tile. Returns whether even the last had pixels to try. */
IMF_FN bool take_passes(uint64_t rows[2][LANE_ROWS + 2], const uint64_t *waiting)
{
    IMF_UNROLL
    for (int pass = 0; pass < STEP_PASSES; pass++)
        if (!take_pass(rows[pass % 2], rows[1 - pass % 2], waiting, pass))
            return false;
    return true;
}

IMF_FN int next_level(const level_set *levels, int level)
{
    do
        level--;
    while (level > 0 && !has_level(levels, level));
    return imf_max(level, 0);
}

/* Over tiles. Steps count from 1, and take turns to read one copy of the strips and write the
 * other. A level is repeated until every tile runs out of pixels to try. */
TILE_KERNEL(step_flood, (uint32_t, step), (const uint64_t *, before), (uint64_t *, after),
            (flood_progress *, progress))
{
    const int turn = (int)(step % 2), last_level = progress->level[1 - turn];
    const bool is_new = progress->repeated[1 - turn] != step;
    const int level = is_new ? next_level(&progress->levels, last_level) : last_level;
    if (tile.x0 == 0 && LANE == 0)
        progress->level[turn] = level;

    for (int index = tile.x0; level > 0 && index < tile.x1; index++) {
        flood_tile *own = &tiles[index];
        const bool is_due = load_shared_word(&own->due) >= step;
        if (!warp_any(is_due || (is_new && has_level(&own->levels, level))))
            continue;
        if (own->level != level)
            lower_waiting(&padded[index], level, has_level(&own->levels, level));

        const int start = padded_start(grid, index), first = LANE * LANE_ROWS;
        uint64_t rows[2][LANE_ROWS + 2], waiting[LANE_ROWS];
        for (int i = 0; i < LANE_ROWS; i++) {
            rows[0][i + 1] = padded_row(before + start + first + i, strip_length(grid));
            waiting[i] = padded[index].waiting[first + i];
        }
        if (take_passes(rows, waiting))
            raise_to(&progress->repeated[turn], step + 1);
        const tile_changes changes = store_rows(rows[0] + 1, before + start, after + start);
        wake_tiles(grid, tiles, index, changes, step + 1);
        if (LANE == 0)
            own->level = level;
    }
}

/* Over tiles: writes, in strips, the unset pixels that wait at the level in hand. */
TILE_KERNEL(find_waiting_pixels, (int, level), (const uint64_t *, set), (uint64_t *, waiting))
{
    for (int index = tile.x0; index < tile.x1; index++) {
        const padded_tile *bits = &padded[index];
        const int start = padded_start(grid, index);
        FOR_BLOCK (row, PADDED_HEIGHT) {
            const uint64_t still = tiles[index].level == level ? ~0ull : bits->rim[row];
            if (is_tile_row(row))
                waiting[start + row] = bits->waiting[row] & still & TILE_BITS & ~set[start + row];
        }
    }
}

/* Over the mask's pixels, eight to an item. Either copy of the strips may be a step behind. */
IMF_KERNEL(show_flood, (flood_grid, grid), (const uint64_t *, even), (const uint64_t *, odd),
           (imf_dst_u8, mask))
{
    enum { ITEMS_IN_TILE = FLOOD_TILE_WIDTH / 8 };
    const int at = strip_word(grid, x / ITEMS_IN_TILE, y);
    const uint64_t word = (even[at] | odd[at]) >> FLOOD_HALO;
    ((eight_pixels *)IMF_ROW(mask, y, 0))[x] =
        unpack_byte((uint8_t)(word >> x % ITEMS_IN_TILE * 8));
}
