/* The fold of fold_gpu.h by sum: once over the samples, and for a variance again over their
 * squares. Floats are left to float_moments.cu. */
#include "fold_gpu.h"
#include "moments.h"

/* Sums of samples or of their squares. Two columns' sums together must fit a `number`. */
template <class number, bool SQUARED> struct sum_rule {
    enum { ROWS = FOLD_COLUMN_BYTES / sizeof(number) };
    struct __align__(16) column
    {
        number sum[ROWS];
    };
    struct total {
        uint64_t sum[ROWS];
    };

    IMF_FN number term(fold_view view, int x, int row)
    {
        const uint32_t v = view.sample(x, row);
        return SQUARED ? (number)v * v : v;
    }

    IMF_FN total empty()
    {
        return {};
    }

    IMF_FN column start(fold_view view, int x)
    {
        column v;
        IMF_UNROLL
        for (int i = 0; i < ROWS; i++)
            v.sum[i] = term(view, x, i);
        return v;
    }

    IMF_FN column grow(column v, fold_view view, int x, int dy)
    {
        IMF_UNROLL
        for (int i = 0; i < ROWS; i++)
            v.sum[i] = v.sum[i] + term(view, x, i - dy) + term(view, x, i + dy);
        return v;
    }

    IMF_FN void join(total &sums, column a, column b = {})
    {
        IMF_UNROLL
        for (int i = 0; i < ROWS; i++)
            sums.sum[i] += a.sum[i] + b.sum[i];
    }
};

using plain_sums = sum_rule<uint32_t, false>;

template <class rule>
IMF_FN void put_variances(const plain_sums::total *sums, imf_tile tile, imf_src src, imf_dst dst,
                          disc window)
{
    IMF_UNROLL
    for (int first = 0; first < plain_sums::ROWS; first += rule::ROWS) {
        typename rule::total squares[OWN_COLUMNS];
        fold_disc<rule>(squares, {src, tile.x0, tile.y0 + first, tile.z}, window, tile.scratch);
        put_folded<rule::ROWS>(dst, tile, tile.y0 + first, [&](int i, int row) {
            return imf_round_to(variance_of(sums[i].sum[first + row], squares[i].sum[row], window),
                                imf_white(dst.type));
        });
    }
}

IMF_TUNED_KERNEL(DISC_VARIANCE)
{
    if (src.type == IMF_F32)
        return;
    plain_sums::total sums[OWN_COLUMNS];
    fold_disc<plain_sums>(sums, {src, tile.x0, tile.y0, tile.z}, window, tile.scratch);
    if (src.type == IMF_U8)
        put_variances<sum_rule<uint32_t, true>>(sums, tile, src, dst, window);
    else
        put_variances<sum_rule<uint64_t, true>>(sums, tile, src, dst, window);
}

IMF_TUNED_KERNEL(DISC_MEAN)
{
    if (src.type == IMF_F32)
        return;
    plain_sums::total sums[OWN_COLUMNS];
    fold_disc<plain_sums>(sums, {src, tile.x0, tile.y0, tile.z}, window, tile.scratch);
    const double share = 1.0 / window.count;
    put_folded<plain_sums::ROWS>(
        dst, tile, tile.y0, [&](int i, int row) { return rounded_mean(sums[i].sum[row], share); });
}
