/* The fold of fold.h, for a few rows of a tile. Each thread grows some of the columns, and reads
 * the others from shared memory. */
#ifndef KERNELS_RANK_FOLD_GPU_H
#define KERNELS_RANK_FOLD_GPU_H

#include "fold.h"

enum { OWN_COLUMNS = FOLD_TILE_WIDTH / FOLD_THREADS };

/* The image, seen from the first pixel of those rows. */
struct fold_view {
    imf_src src;
    int left, top, z;

    __device__ uint32_t sample(int column, int row) const
    {
        return imf_get_raw(src, column_inside(src, left + column), row_inside(src, top + row), z);
    }
};

IMF_FN int own_column(int i)
{
    return threadIdx.x + i * FOLD_THREADS;
}

/* Columns beside the tile, nearest first. */
IMF_FN int side_column(int i)
{
    return i % 2 ? FOLD_TILE_WIDTH + i / 2 : -1 - i / 2;
}

/* `rule` says what is joined, and how. Its `column` holds a column's value for each of the rows:
 * start() makes that of the rows themselves, and grow() takes in the pixels `dy` above and below.
 * Its `total` begins as empty(), and join() adds two columns to it, or one. */
template <class rule>
IMF_FN void fold_disc(typename rule::total *totals, fold_view view, disc window, void *shared)
{
    using column = typename rule::column;
    static_assert(sizeof(column) == FOLD_COLUMN_BYTES, "the plugin sizes shared memory by it");
    column *columns = (column *)shared + window.reach, own[OWN_COLUMNS];
    IMF_UNROLL
    for (int i = 0; i < OWN_COLUMNS; i++) {
        own[i] = rule::start(view, own_column(i));
        totals[i] = rule::empty();
    }
#pragma unroll 1
    for (int i = threadIdx.x; i < 2 * window.reach; i += FOLD_THREADS)
        columns[side_column(i)] = rule::start(view, side_column(i));

    for (int dx = window.reach, dy = 1; dy <= window.reach;) {
#pragma unroll 1
        for (; disc_holds(window, dx, dy); dy++) {
            IMF_UNROLL
            for (int i = 0; i < OWN_COLUMNS; i++)
                own[i] = rule::grow(own[i], view, own_column(i), dy);
#pragma unroll 1
            for (int i = threadIdx.x; i < 2 * dx; i += FOLD_THREADS)
                columns[side_column(i)] =
                    rule::grow(columns[side_column(i)], view, side_column(i), dy);
        }
        IMF_UNROLL
        for (int i = 0; i < OWN_COLUMNS; i++)
            columns[own_column(i)] = own[i];
        __syncthreads();
#pragma unroll 1
        for (; dx > 0 && !disc_holds(window, dx, dy); dx--) {
            IMF_UNROLL
            for (int i = 0; i < OWN_COLUMNS; i++)
                rule::join(totals[i], columns[own_column(i) - dx], columns[own_column(i) + dx]);
        }
        __syncthreads();
    }
    IMF_UNROLL
    for (int i = 0; i < OWN_COLUMNS; i++)
        rule::join(totals[i], own[i]);
}

/* Stores raw(i, row) for each own column i in ROWS rows, as far as the tile goes. */
template <int ROWS, class function>
IMF_FN void put_folded(imf_dst dst, imf_tile tile, int top, function raw)
{
    IMF_UNROLL
    for (int row = 0; row < ROWS; row++) {
        if (top + row >= tile.y1)
            return;
        IMF_UNROLL
        for (int i = 0; i < OWN_COLUMNS; i++)
            if (tile.x0 + own_column(i) < tile.x1)
                imf_put_raw(dst, tile.x0 + own_column(i), top + row, tile.z, raw(i, row));
    }
}

#endif
