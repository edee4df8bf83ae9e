/* Each thread slides a window down a column of pixels. */
#include "moments.h"

struct exact_sums {
    int64_t sum, squares;
};

enum { SLIDE_ROWS = 8 };

IMF_FN exact_sums first_window(imf_src src, disc window, int x, int y, int z, bool variance)
{
    exact_sums total = {0, 0};
    for (int dy = -window.reach, span = 0; dy <= window.reach; dy++) {
        span = disc_next_span(window, dy, span);
        const int row = row_inside(src, y + dy);
        uint32_t sum = 0;
        for (int dx = -span; dx <= span; dx++) {
            const uint32_t v = imf_get_raw(src, column_inside(src, x + dx), row, z);
            sum += v;
            total.squares += variance ? (uint64_t)v * v : 0;
        }
        total.sum += sum;
    }
    return total;
}

/* What the sums gain on each of SLIDE_ROWS steps down from row y. With INSIDE, every row that
 * they read is in the image. */
template <bool INSIDE>
IMF_FN void find_changes(int *sums, int64_t *squares, imf_src src, disc window, int x, int y, int z,
                         bool variance)
{
    for (int dx = -window.reach, span = 0; dx <= window.reach; dx++) {
        span = disc_next_span(window, dx, span);
        const int column = column_inside(src, x + dx);
        IMF_UNROLL
        for (int i = 0; i < SLIDE_ROWS; i++) {
            const int top = y - span + i, bottom = y + span + 1 + i;
            const int left = imf_get_raw(src, column, INSIDE ? top : row_inside(src, top), z);
            const int came = imf_get_raw(src, column, INSIDE ? bottom : row_inside(src, bottom), z);
            sums[i] += came - left;
            if (variance)
                squares[i] += (int64_t)(came - left) * (came + left);
        }
    }
}

IMF_FN void slide_down(imf_src src, imf_dst dst, disc window, imf_tile tile, int x, bool variance)
{
    exact_sums total = first_window(src, window, x, tile.y0, tile.z, variance);
    for (int y = tile.y0; y < tile.y1; y += SLIDE_ROWS) {
        int sums[SLIDE_ROWS] = {};
        int64_t squares[SLIDE_ROWS] = {};
        if (y >= window.reach && y + SLIDE_ROWS + window.reach < src.height)
            find_changes<true>(sums, squares, src, window, x, y, tile.z, variance);
        else
            find_changes<false>(sums, squares, src, window, x, y, tile.z, variance);
        IMF_UNROLL
        for (int i = 0; i < SLIDE_ROWS; i++) {
            if (y + i < tile.y1)
                imf_put(dst, x, y + i, tile.z,
                        variance ? variance_of(total.sum, total.squares, window)
                                 : integer_mean(total.sum, window));
            total.sum += sums[i];
            total.squares += squares[i];
        }
    }
}

IMF_TUNED_KERNEL(DISC_MOMENTS)
{
    const int x = tile.x0 + threadIdx.x;
    if (src.type == IMF_F32 || x >= tile.x1)
        return;
    if (variance)
        slide_down(src, dst, window, tile, x, true);
    else
        slide_down(src, dst, window, tile, x, false);
}
