#include "thinning.h"

#include "common/bits.h"
#include "common/warp.h"

typedef uint64_t window_rows[THINNING_WINDOW];

IMF_FN int tile_at(thinning_round round, const uint32_t *tiles, int index)
{
    return round.number == 1 ? index : (int)tiles[index];
}

IMF_FN uint64_t load_window_row(imf_src_u32 bits, int word, int y)
{
    if (y < 0 || y >= bits.height - 2)
        return 0;
    const uint64_t left = BITS_WORD(bits, word - 1, y), right = BITS_WORD(bits, word + 1, y);
    return left >> (32 - ROUND_PASSES) | (uint64_t)BITS_WORD(bits, word, y) << ROUND_PASSES |
           right << (32 + ROUND_PASSES);
}

IMF_FN int lowest_bit64(uint64_t bits)
{
    return (uint32_t)bits ? lowest_bit((uint32_t)bits) : 32 + lowest_bit((uint32_t)(bits >> 32));
}

/* Returns the pixels of `rows[0]` that a pass clears. Each pass trusts one pixel less of the margin
 * than the one before. */
IMF_FN uint64_t cleared_in_row(const uint64_t *rows, const uint8_t *table, int pass)
{
    const uint64_t above = rows[-1], row = rows[0], below = rows[1];
    const uint64_t trusted = ~0ull << (pass + 1) & ~0ull >> (pass + 1);
    /* No table clears a pixel whose four sides are covered. */
    const uint64_t exposed = row & ~(above & below & row << 1 & row >> 1) & trusted;
    uint64_t cleared = 0;
    for (uint64_t left = exposed; left; left &= left - 1) {
        const int shift = lowest_bit64(left) - 1;
        const uint32_t neighborhood =
            (above >> shift & 7) | (row >> shift & 7) << 3 | (below >> shift & 7) << 6;
        cleared |= (uint64_t)(table[neighborhood] >> pass % 2 & 1) << (shift + 1);
    }
    return cleared;
}

/* Returns this lane's share of the cleared pixels, as their columns. `in_tile` gains those that lie
 * in the tile's own rows. */
IMF_FN uint64_t make_pass(const uint64_t *from, uint64_t *to, const uint8_t *table, int pass,
                          uint64_t *in_tile)
{
    uint64_t anywhere = 0;
    for (int y = pass + 1 + LANE; y < THINNING_WINDOW - 1 - pass; y += WARP_SIZE) {
        const uint64_t cleared = cleared_in_row(from + y, table, pass);
        to[y] = from[y] ^ cleared;
        anywhere |= cleared;
        *in_tile |= y >= ROUND_PASSES && y < ROUND_PASSES + THINNING_TILE ? cleared : 0;
    }
    warp_sync();
    return anywhere;
}

/* Makes a round of passes over `rows`, and returns whether the last two changed the tile. */
IMF_FN bool thin_window(uint64_t *rows, uint64_t *spare, const uint8_t *table)
{
    uint64_t in_tile = 0;
    for (int pass = 0; pass < ROUND_PASSES; pass += 2) {
        in_tile = 0;
        uint64_t anywhere = make_pass(rows, spare, table, pass, &in_tile);
        anywhere |= make_pass(spare, rows, table, pass + 1, &in_tile);
        if (!warp_any(anywhere != 0))
            return false;
    }
    return warp_any((uint32_t)(in_tile >> ROUND_PASSES) != 0);
}

/* `listed_in` holds the last round that listed each tile. */
IMF_FN void list_neighbors(thinning_round round, int column, int row, uint32_t *listed_in,
                           uint32_t *next_tiles, uint32_t *next_count)
{
    for (int i = LANE; i < 9; i += WARP_SIZE) {
        const int x = column + i % 3 - 1, y = row + i / 3 - 1;
        if (x < 0 || y < 0 || x >= round.across || y >= round.down)
            continue;
        if (imf_atomic_max(&listed_in[y * round.across + x], round.number) < round.number)
            next_tiles[imf_atomic_add(next_count, 1)] = y * round.across + x;
    }
}

/* Over the round's tiles. Their rows go to `thinned`, as other tiles still need the old ones. */
IMF_TUNED_KERNEL(thin_tiles, IMF_BLOCK(GPU_WARP_SIZE, 1), IMF_TILE(1, 1), (imf_src_u32, bits),
                 (const uint8_t *, table), (thinning_round, round), (const uint32_t *, tiles),
                 (uint32_t *, thinned), (uint32_t *, listed_in), (uint32_t *, next_tiles),
                 (uint32_t *, next_count))
{
    BLOCK_SHARED window_rows rows, spare;
    for (int index = tile.x0; index < tile.x1; index++) {
        const int column = tile_at(round, tiles, index) % round.across;
        const int row = tile_at(round, tiles, index) / round.across;
        for (int y = LANE; y < THINNING_WINDOW; y += WARP_SIZE)
            rows[y] = load_window_row(bits, column, row * THINNING_TILE - ROUND_PASSES + y);
        warp_sync();
        if (thin_window(rows, spare, table))
            list_neighbors(round, column, row, listed_in, next_tiles, next_count);
        for (int y = LANE; y < THINNING_TILE; y += WARP_SIZE)
            thinned[index * THINNING_TILE + y] = (uint32_t)(rows[ROUND_PASSES + y] >> ROUND_PASSES);
    }
}

/* Over the rows of the round's tiles. */
IMF_KERNEL(store_thinned, (const uint32_t *, thinned), (thinning_round, round),
           (const uint32_t *, tiles), (imf_dst_u32, bits))
{
    const int number = tile_at(round, tiles, x / THINNING_TILE);
    const int row = number / round.across * THINNING_TILE + x % THINNING_TILE;
    if (row < bits.height - 2)
        BITS_WORD(bits, number % round.across, row) = thinned[x];
}
