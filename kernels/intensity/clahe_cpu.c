/* Between four points of the grid, every pixel mixes the same four curves. Laid side by side, they
 * give a pixel all its shares in one move, and then the mixing vectorises. */
#include "clahe.h"

enum { RUN = 256 };

typedef struct four_shares {
    float above[2], below[2];
} four_shares;

IMF_FN void interleave_curves(four_shares *table, imf_src_f32 curves, int z, grid_place column,
                              grid_place row, int first_row)
{
    const float *above = IMF_ROW(curves, row.before - first_row, z);
    const float *below = IMF_ROW(curves, row.after - first_row, z);
    const int left = column.before * CLAHE_LEVELS, right = column.after * CLAHE_LEVELS;
    for (int level = 0; level < CLAHE_LEVELS; level++)
        table[level] = (four_shares){{above[left + level], above[right + level]},
                                     {below[left + level], below[right + level]}};
}

/* How many places from `first` on lie between the same points, short of `end`. */
IMF_FN int count_alike(const grid_place *places, int first, int end)
{
    int next = first + 1;
    while (next < end && places[next].before == places[first].before &&
           places[next].after == places[first].after)
        next++;
    return next - first;
}

IMF_FN void blend_cell(imf_src_u8 levels, imf_dst_u8 equalized, imf_rect cell, int z,
                       const four_shares *table, const grid_place *columns, const grid_place *rows)
{
    /* Whole vectors are mixed, which is quicker than ending a row one pixel at a time. */
    const int padded = (cell.width + 31) & -32;
    float weights[RUN] = {0};
    four_shares shares[RUN];
    memset(shares, 0, padded * sizeof *shares);
    for (int i = 0; i < cell.width; i++)
        weights[i] = columns[cell.x + i].weight;

    grid_place column = columns[cell.x];
    for (int y = cell.y; y < cell.y + cell.height; y++) {
        const uint8_t *in = &IMF_AT(levels, cell.x, y, z);
        for (int i = 0; i < cell.width; i += 64) {
            __builtin_prefetch(in + i + cell.width);
            __builtin_prefetch(&IMF_AT(equalized, cell.x, y, z) + i + cell.width);
        }
#pragma GCC unroll 8
        for (int i = 0; i < cell.width; i++)
            shares[i] = table[in[i]];
        const grid_place row = rows[y];
        uint8_t out[RUN];
        for (int i = 0; i < padded; i++) {
            column.weight = weights[i];
            const float above = mixed(shares[i].above[0], shares[i].above[1], column);
            const float below = mixed(shares[i].below[0], shares[i].below[1], column);
            out[i] = level_of_share(mixed(above, below, row));
        }
        memcpy(&IMF_AT(equalized, cell.x, y, z), out, cell.width);
    }
}

IMF_TUNED_KERNEL(CLAHE_BLEND_CELLS)
{
    const grid_place *columns = places, *rows = places + levels.width;
    imf_rect cell;
    for (cell.y = tile.y0; cell.y < tile.y1; cell.y += cell.height) {
        cell.height = count_alike(rows, cell.y, tile.y1);
        for (cell.x = tile.x0; cell.x < tile.x1; cell.x += cell.width) {
            cell.width = count_alike(columns, cell.x, cell.x + imf_min(RUN, tile.x1 - cell.x));
            four_shares table[CLAHE_LEVELS];
            interleave_curves(table, curves, tile.z, columns[cell.x], rows[cell.y], first_row);
            blend_cell(levels, equalized, cell, tile.z, table, columns, rows);
        }
    }
}
