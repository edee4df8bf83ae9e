/* The median of any window, found by its bits. */
#include "median.h"

/* Calls `visit` with each key of a voxel's window. */
template <class function>
IMF_FN void for_each_key(imf_src src, const ball_row *rows, ball window, int x, int y, int z,
                         function visit)
{
    for (int r = 0; r < window.row_count; r++) {
        const ball_row row = rows[r];
        if (!is_row_inside(src, row, y, z))
            continue;
        const int last = imf_min(x + row.half, src.width - 1);
        for (int at = imf_max(x - row.half, 0); at <= last; at++)
            visit(key_of(src.type, imf_get_raw(src, at, y + row.dy, z + row.dz)));
    }
}

/* A pass settles two bits, and starts at the highest in which the keys differ. */
IMF_FN uint32_t select_median(imf_src src, const ball_row *rows, ball window, int x, int y, int z)
{
    int count = 0;
    uint32_t least = ~0u, greatest = 0;
    for_each_key(src, rows, window, x, y, z, [&](uint32_t key) {
        count++;
        least = min(least, key);
        greatest = max(greatest, key);
    });

    const int rank = (count - 1) / 2, unknown_bits = (33 - __clz(least ^ greatest)) & ~1;
    uint32_t lower = unknown_bits == 32 ? 0 : least >> unknown_bits << unknown_bits;
    for (int shift = unknown_bits - 2; shift >= 0; shift -= 2) {
        int below[3] = {};
        for_each_key(src, rows, window, x, y, z, [&](uint32_t key) {
            IMF_UNROLL
            for (uint32_t i = 0; i < 3; i++)
                below[i] += key < (lower | (i + 1) << shift);
        });
        lower |= (uint32_t)((below[0] <= rank) + (below[1] <= rank) + (below[2] <= rank)) << shift;
    }
    if (count & 1)
        return raw_of(src.type, lower);

    int up_to_lower = 0;
    uint32_t next = greatest;
    for_each_key(src, rows, window, x, y, z, [&](uint32_t key) {
        up_to_lower += key <= lower;
        next = key > lower ? min(next, key) : next;
    });
    return mean_of_keys(src.type, lower, up_to_lower > rank + 1 ? lower : next);
}

/* The threads take the tile's voxels in raster order, so that a narrow tile fills its warps. */
IMF_TUNED_KERNEL(MEDIAN_BY_BITS)
{
    const int width = tile.x1 - tile.x0;
    for (int i = threadIdx.x; i < width * (tile.y1 - tile.y0); i += blockDim.x) {
        const int x = tile.x0 + i % width, y = tile.y0 + i / width;
        imf_put_raw(dst, x, y, tile.z,
                    select_median(src, rows, window, x, y, tile.z + window.src_z));
    }
}
