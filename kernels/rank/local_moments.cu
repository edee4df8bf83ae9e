/* The fold of fold_gpu.h over 8-bit samples and their squares at once. */
#include "common/map.h"
#include "fold_gpu.h"
#include "local_threshold.h"

struct sums_and_squares {
    enum { ROWS = 2 };
    struct __align__(16) column
    {
        uint32_t sum[ROWS], squares[ROWS];
    };
    struct total {
        uint32_t sum[ROWS];
        uint64_t squares[ROWS];
    };

    IMF_FN total empty()
    {
        return {};
    }

    IMF_FN column start(fold_view view, int x)
    {
        const uint32_t upper = view.sample(x, 0), lower = view.sample(x, 1);
        return {{upper, lower}, {upper * upper, lower * lower}};
    }

    IMF_FN column grow(column v, fold_view view, int x, int dy)
    {
        IMF_UNROLL
        for (int i = 0; i < ROWS; i++) {
            const uint32_t above = view.sample(x, i - dy), below = view.sample(x, i + dy);
            v.sum[i] += above + below;
            v.squares[i] += above * above + below * below;
        }
        return v;
    }

    IMF_FN void join(total &sums, column a, column b = {})
    {
        IMF_UNROLL
        for (int i = 0; i < ROWS; i++) {
            sums.sum[i] += a.sum[i] + b.sum[i];
            sums.squares[i] += a.squares[i] + b.squares[i];
        }
    }
};

IMF_TUNED_KERNEL(MASK_BY_MOMENTS)
{
#pragma unroll 1
    for (int top = tile.y0; top < tile.y1; top += sums_and_squares::ROWS) {
        const fold_view view = {PLANES_AS(IMF_U8, src), tile.x0, top, tile.z};
        sums_and_squares::total sums[OWN_COLUMNS];
        fold_disc<sums_and_squares>(sums, view, window, tile.scratch);
        put_folded<sums_and_squares::ROWS>(PLANES_AS(IMF_U8, dst), tile, top, [&](int i, int row) {
            const int v = view.sample(own_column(i), row);
            return mask_value(
                rule, is_above_moments(v, sums[i].sum[row], sums[i].squares[row], window, rule));
        });
    }
}
