/* The fold of fold_gpu.h by minimum or maximum. A column is four words, which hold its extreme so
 * far for each of several rows. */
#include "fold_gpu.h"
#include "min_max.h"

/* Four rows of floats; or, PACKED, eight of integers, with row i + 4 in the high half of word i. */
template <bool GREATEST, bool PACKED> struct extreme_rule {
    enum { ROWS = PACKED ? 8 : 4 };
    struct __align__(16) column
    {
        uint32_t word[4];
    };
    using total = column;

    IMF_FN uint32_t best(uint32_t a, uint32_t b)
    {
        if (PACKED)
            return GREATEST ? __vmaxu2(a, b) : __vminu2(a, b);
        const float x = __uint_as_float(a), y = __uint_as_float(b);
        return __float_as_uint(GREATEST ? fmaxf(x, y) : fminf(x, y));
    }

    IMF_FN total empty()
    {
        const uint32_t worst = PACKED ? (GREATEST ? 0 : ~0u)
                                      : __float_as_uint(GREATEST ? -IMF_FLOAT_MAX : IMF_FLOAT_MAX);
        return {{worst, worst, worst, worst}};
    }

    IMF_FN column start(fold_view view, int x)
    {
        column v;
        IMF_UNROLL
        for (int i = 0; i < 4; i++)
            v.word[i] = view.sample(x, i) + (PACKED ? view.sample(x, i + 4) << 16 : 0);
        return v;
    }

    /* A row's new pixels are in its neighbours' columns already, except at the two ends. */
    IMF_FN column grow(column v, fold_view view, int x, int dy)
    {
        const uint32_t above = view.sample(x, -dy), below = view.sample(x, ROWS - 1 + dy);
        const uint32_t before = PACKED ? __byte_perm(above, v.word[3], 0x5410) : above;
        const uint32_t after = PACKED ? __byte_perm(v.word[0], below, 0x5432) : below;
        const uint32_t upper = best(v.word[0], v.word[1]), lower = best(v.word[2], v.word[3]);
        return {{best(before, upper), best(upper, v.word[2]), best(v.word[1], lower),
                 best(lower, after)}};
    }

    IMF_FN void join(total &found, column a, column b = empty())
    {
        IMF_UNROLL
        for (int i = 0; i < 4; i++)
            found.word[i] = best(best(found.word[i], a.word[i]), b.word[i]);
    }

    IMF_FN uint32_t raw(total found, int row)
    {
        const uint32_t word = found.word[row % 4];
        return PACKED ? word >> (row / 4 * 16)
                      : __float_as_uint(without_negative_zero(__uint_as_float(word)));
    }
};

template <class rule> IMF_FN void put_extremes(imf_tile tile, imf_src src, imf_dst dst, disc window)
{
#pragma unroll 1
    for (int top = tile.y0; top < tile.y1; top += rule::ROWS) {
        typename rule::total found[OWN_COLUMNS];
        fold_disc<rule>(found, {src, tile.x0, top, tile.z}, window, tile.scratch);
        put_folded<rule::ROWS>(dst, tile, top,
                               [&](int i, int row) { return rule::raw(found[i], row); });
    }
}

IMF_TUNED_KERNEL(DISC_MIN_MAX)
{
    if (src.type == IMF_F32 && greatest)
        put_extremes<extreme_rule<true, false>>(tile, src, dst, window);
    else if (src.type == IMF_F32)
        put_extremes<extreme_rule<false, false>>(tile, src, dst, window);
    else if (greatest)
        put_extremes<extreme_rule<true, true>>(tile, src, dst, window);
    else
        put_extremes<extreme_rule<false, true>>(tile, src, dst, window);
}
