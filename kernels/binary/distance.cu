/* The sweeps on a GPU, in square tiles. A warp sweeps a tile as a wavefront: a lane to each row,
 * and each lane one column behind the lane above it.
 *
 * A tile starts from the sources just above and left of it. The background is its own source, so
 * only foreground along those edges has to be waited for. A tile that would wait is first swept
 * with those sources NOT_KNOWN, and hands on whatever does not depend on them. So tiles wait for
 * each other in a chain only as far as one object reaches.
 *
 * Rows and columns here count from the sweep's own corner. */
#include "distance.h"

#include "common/bits.h"
#include "common/warp.h"

#define NOT_KNOWN 0xffffffffu

IMF_FN bool any_unknown(uint32_t a, uint32_t b, uint32_t c)
{
    return max(a, max(b, c)) == NOT_KNOWN;
}

typedef uint32_t tile_sources[SWEEP_TILE][SWEEP_TILE];

/* One warp's task. */
struct sweep {
    imf_src_u32 bits;
    int width, height;
    int x0, y0; /* of the tile */
    bool upward, leftward;
};

IMF_FN int image_x(sweep s, int column)
{
    return s.leftward ? s.width - 1 - column : column;
}

IMF_FN int image_y(sweep s, int row)
{
    return s.upward ? s.height - 1 - row : row;
}

/* This lane's row of the tile, with the first column in bit 0. */
IMF_FN uint32_t load_foreground(sweep s)
{
    const int row = s.y0 + LANE;
    if (row >= s.height)
        return 0;
    const int x = image_x(s, s.leftward ? s.x0 + SWEEP_TILE - 1 : s.x0);
    const uint32_t *words = &BITS_WORD(s.bits, x >> 5, image_y(s, row));
    const uint32_t pixels = __funnelshift_r(words[0], words[1], x);
    return s.leftward ? __brev(pixels) : pixels;
}

/* The sources that a tile starts from: the one above this lane's column, the one before its row,
 * and the one that touches the tile's first pixel diagonally. */
struct surroundings {
    uint32_t top, left, corner;
};

IMF_FN uint32_t source_from_mask(sweep s, int column, int row)
{
    if (column < 0 || row < 0 || column >= s.width || row >= s.height)
        return NO_SOURCE;
    return bit_at(s.bits, image_x(s, column), image_y(s, row)) ? NOT_KNOWN : 0;
}

/* Asks the earlier tiles for what is NOT_KNOWN, and returns whether all is known. Lanes must leave
 * a loop over this together, or each would then run the sweep by itself. */
IMF_FN bool poll_surroundings(surroundings &start, const volatile tile_edges *own, int across)
{
    const volatile tile_edges *before = own - SWEEPS, *above = own - across * SWEEPS;
    if (start.top == NOT_KNOWN)
        start.top = above->bottom[LANE];
    if (start.left == NOT_KNOWN)
        start.left = before->right[LANE];
    if (start.corner == NOT_KNOWN)
        start.corner = above[-SWEEPS].bottom[SWEEP_TILE - 1];
    return !warp_any(any_unknown(start.top, start.left, start.corner));
}

/* Finds the source of each foreground pixel, and hands on those at the far edges. One that depends
 * on what is NOT_KNOWN is so too. The wavefront stops after the last foreground pixel. */
IMF_FN void sweep_tile(uint32_t foreground, surroundings start, tile_sources sources,
                       volatile tile_edges *own)
{
    const int row = LANE, steps = warp_max(foreground ? row + SWEEP_TILE - __clz(foreground) : 0);
    uint32_t source = start.left, diagonal = start.corner;
    warp_sync();
#pragma unroll 4
    for (int step = 0; step < steps; step++) {
        const uint32_t column = step - row;
        const uint32_t from_top = __shfl_sync(~0u, start.top, step);
        const uint32_t from_lane = __shfl_up_sync(~0u, source, 1);
        const uint32_t above = row == 0 ? from_top : from_lane;
        const uint32_t inherited = inherit_source(above, diagonal, source).offset |
                                   (any_unknown(above, diagonal, source) ? NOT_KNOWN : 0);
        const uint32_t found = foreground >> column % SWEEP_TILE & 1 ? inherited : 0;
        source = column < SWEEP_TILE ? found : source;
        if (column < SWEEP_TILE)
            sources[row][column] = source;
        diagonal = above;
    }
    warp_sync();
    own->bottom[LANE] = sources[SWEEP_TILE - 1][LANE];
    own->right[LANE] = sources[LANE][SWEEP_TILE - 1];
}

IMF_FN void store_squares(sweep s, uint32_t foreground, tile_sources sources, uint32_t *squares)
{
    uint32_t at = framed_index(image_x(s, s.x0 + LANE), image_y(s, s.y0), s.width);
#pragma unroll 4
    for (int row = 0; row < SWEEP_TILE; row++) {
        if (__shfl_sync(~0u, foreground, row) >> LANE & 1)
            atomicMin(&squares[at], min(square_of(sources[row][LANE]), FARTHEST_SQUARE));
        at += s.upward ? -(s.width + 2) : s.width + 2;
    }
}

IMF_FN void settle_tile(sweep s, tile_edges *own, tile_sources sources, uint32_t *squares)
{
    const uint32_t foreground = load_foreground(s);
    if (!warp_any(foreground))
        return;
    surroundings start = {source_from_mask(s, s.x0 + LANE, s.y0 - 1),
                          source_from_mask(s, s.x0 - 1, s.y0 + LANE),
                          source_from_mask(s, s.x0 - 1, s.y0 - 1)};
    if (!poll_surroundings(start, own, tiles_along(s.width))) {
        sweep_tile(foreground, start, sources, own);
        while (!poll_surroundings(start, own, tiles_along(s.width)))
            continue;
    }
    sweep_tile(foreground, start, sources, own);
    store_squares(s, foreground, sources, squares);
}

IMF_TUNED_KERNEL(SWEEP_TILES)
{
    /* Tiles go out by diagonals in the order in which blocks start, so that a block only ever
     * waits for one that is already running. Each of its warps takes one of the sweeps. */
    __shared__ int task;
    __shared__ tile_sources sources[SWEEPS];
    const int across = tiles_along(width), down = tiles_along(height), shorter = min(across, down);
    if (THREAD_INDEX == 0)
        task = atomicAdd(edges->bottom, 1) + 1;
    block_sync();
    const int planes = plane_of_row(bits.height - 1, height), plane = task % planes;
    const int diagonal = task / planes / shorter, place = task / planes % shorter;
    const int x = across < down ? place : diagonal - place, y = diagonal - x;
    if (x < 0 || y < 0 || x >= across || y >= down)
        return;
    bits.data = IMF_ROW(bits, top_of_plane(plane, height), 0);
    const sweep s = {
        bits, width, height, x * SWEEP_TILE, y * SWEEP_TILE, WARP_INDEX >= 2, WARP_INDEX % 2 == 1};
    tile_edges *own = &edges[1 + ((plane * down + y) * across + x) * SWEEPS + WARP_INDEX];
    settle_tile(s, own, sources[WARP_INDEX], squares + plane_start(plane, width, height));
}
