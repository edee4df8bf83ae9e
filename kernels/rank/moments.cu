/* Most means take the fold of fold_gpu.h by sum. The others slide, as variances do. Floats are left
 * to float_moments.cu. */
#include "fold_gpu.h"
#include "slid_sums_gpu.h"

struct sum_rule {
    enum { ROWS = FOLD_COLUMN_BYTES / sizeof(uint32_t) };
    struct __align__(16) column
    {
        uint32_t sum[ROWS];
    };
    using total = column;

    IMF_FN total empty()
    {
        return {};
    }

    IMF_FN column start(fold_view view, int x)
    {
        column v;
        IMF_UNROLL
        for (int i = 0; i < ROWS; i++)
            v.sum[i] = view.sample(x, i);
        return v;
    }

    IMF_FN column grow(column v, fold_view view, int x, int dy)
    {
        IMF_UNROLL
        for (int i = 0; i < ROWS; i++)
            v.sum[i] = v.sum[i] + view.sample(x, i - dy) + view.sample(x, i + dy);
        return v;
    }

    IMF_FN void join(total &sums, column a, column b = {})
    {
        IMF_UNROLL
        for (int i = 0; i < ROWS; i++)
            sums.sum[i] += a.sum[i] + b.sum[i];
    }
};

IMF_TUNED_KERNEL(DISC_MEAN)
{
    if (src.type == IMF_F32)
        return;
    sum_rule::total sums[OWN_COLUMNS];
    fold_disc<sum_rule>(sums, {src, tile.x0, tile.y0, tile.z}, window, tile.scratch);
    const double share = 1.0 / window.count;
    put_folded<sum_rule::ROWS>(
        dst, tile, tile.y0, [&](int i, int row) { return rounded_mean(sums[i].sum[row], share); });
}

template <class function>
IMF_FN void put_slid(imf_tile tile, imf_src src, imf_dst dst, disc window, function raw)
{
    if (src.type == IMF_F32)
        return;
    share_spans(window);
    const int y = tile.y0 + threadIdx.y;
    if (y < tile.y1)
        slide_sums({src, window.reach, y, tile.z}, tile.x0, tile.x1,
                   [&](int x, window_sums sums) { imf_put_raw(dst, x, y, tile.z, raw(sums)); });
}

IMF_TUNED_KERNEL(SLID_MOMENT(slid_mean))
{
    const double share = 1.0 / window.count;
    put_slid(tile, src, dst, window, [&](window_sums of) { return rounded_mean(of.sum, share); });
}

IMF_TUNED_KERNEL(SLID_MOMENT(slid_variance))
{
    put_slid(tile, src, dst, window, [&](window_sums of) {
        return imf_round_to(variance_of(of.sum, of.squares, window), imf_white(dst.type));
    });
}
