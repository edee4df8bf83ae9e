/* A warp joins the window's widest rows, spreads the result one column each way, joins the rows
 * that are one narrower, and so on. So each row is read once, whatever its width, and many serve
 * two windows.
 *
 * A minimum is the maximum of samples whose order has been flipped. */
#include "common/vectors.h"
#include "min_max.h"

enum { WORDS = MIN_MAX_LANE_BYTES / 4 };

/* The word is four, two or one samples. NaN is skipped. */
IMF_FN uint32_t greater_samples(imf_type type, uint32_t a, uint32_t b)
{
    if (type == IMF_F32)
        return __float_as_uint(fmaxf(__uint_as_float(a), __uint_as_float(b)));
    return type == IMF_U8 ? __vmaxu4(a, b) : __vmaxu2(a, b);
}

/* Returns a word whose samples are the least of their type. */
IMF_FN uint32_t least_samples(imf_type type)
{
    return type == IMF_F32 ? imf_float_bits(-IMF_INFINITY) : 0;
}

/* Returns the bits of a word, starting at column x, that are in the row. */
IMF_FN uint32_t bits_inside(imf_src src, int x)
{
    const int bits = x < 0 ? 0 : imf_clamp(src.width - x, 0, 4) * 8 * imf_type_size(src.type);
    return bits >= 32 ? ~0u : (1u << bits) - 1;
}

IMF_FN void spread(uint32_t (&words)[WORDS], const uint32_t (&inside)[WORDS], imf_type type)
{
    const int bits = 8 * imf_type_size(type);
    uint32_t row[WORDS + 2];
    IMF_UNROLL
    for (int i = 0; i < WORDS; i++)
        row[i + 1] = (words[i] & inside[i]) | (least_samples(type) & ~inside[i]);
    row[0] = __shfl_up_sync(~0u, row[WORDS], 1);
    row[WORDS + 1] = __shfl_down_sync(~0u, row[1], 1);
    IMF_UNROLL
    for (int i = 0; i < WORDS; i++) {
        const uint32_t left = __funnelshift_lc(row[i], row[i + 1], bits);
        const uint32_t right = __funnelshift_rc(row[i + 1], row[i + 2], bits);
        words[i] = greater_samples(type, row[i + 1], greater_samples(type, left, right));
    }
}

/* Returns the float that ImageJ's order gives, where it found `extreme`. */
IMF_FN uint32_t in_raster_order(uint32_t extreme, imf_src src, const ball_row *rows, int x, int y,
                                int z)
{
    const ball_row top = first_row_inside(src, rows, y, z);
    const float first = imf_get(src, imf_max(x - top.half, 0), y + top.dy, z + top.dz);
    if (imf_is_nan(first))
        return imf_float_bits(first);
    if (imf_float_from_bits(extreme) != 0)
        return extreme;
    for (;; rows++) { /* the window has a zero */
        const ball_row row = *rows;
        if (!is_row_inside(src, row, y, z))
            continue;
        for (int at = imf_max(x - row.half, 0); at <= imf_min(x + row.half, src.width - 1); at++)
            if (imf_get(src, at, y + row.dy, z + row.dz) == 0)
                return imf_get_raw(src, at, y + row.dy, z + row.dz);
    }
}

/* Where a thread reads, and which of its samples are in the row. */
struct lane_place {
    int x, y, z;
    uint32_t inside[WORDS];
};

/* If IS_CUT, a row outside is replaced by the nearest inside, which the window also covers. */
template <bool IS_CUT>
IMF_FN void join_row(uint32_t (&words)[WORDS], imf_src src, const lane_place &at,
                     const placed_row *row, uint32_t flip)
{
    const char *centre =
        (const char *)IMF_ROW(src, at.y, at.z) + (int64_t)at.x * imf_type_size(src.type);
    int64_t bytes = __ldg(&row->bytes);
    if (IS_CUT)
        bytes = imf_clamp(__ldg(&row->dy), -at.y, src.height - 1 - at.y) * src.pitch +
                imf_clamp(__ldg(&row->dz), -at.z, src.depth - 1 - at.z) * src.stride;
    const uint4 vector = __ldg((const uint4 *)(centre + bytes));
    const uint32_t read[WORDS] = {vector.x, vector.y, vector.z, vector.w};
    IMF_UNROLL
    for (int i = 0; i < WORDS; i++)
        words[i] = greater_samples(src.type, words[i], read[i] ^ flip);
}

template <bool IS_CUT>
IMF_FN void join_rows(uint32_t (&words)[2][WORDS], imf_src src, const lane_place &at,
                      const placed_row *by_width, const row_widths &widths, int reach_x,
                      uint32_t flip)
{
    const uint32_t least = least_samples(src.type);
    for (int half = reach_x, next = 0; half >= 0; half--) {
#pragma unroll 2
        for (; next < widths.pairs_end[half]; next += 2) {
            join_row<IS_CUT>(words[0], src, at, by_width + next, flip);
            join_row<IS_CUT>(words[1], src, at, by_width + next + 1, flip);
        }
        uint32_t both[WORDS] = {least, least, least, least};
#pragma unroll 4
        for (; next < widths.end[half]; next++)
            join_row<IS_CUT>(both, src, at, by_width + next, flip);
        IMF_UNROLL
        for (int row = 0; row < 2; row++) {
            IMF_UNROLL
            for (int i = 0; i < WORDS; i++)
                words[row][i] = greater_samples(src.type, words[row][i], both[i]);
            if (half > 0)
                spread(words[row], at.inside, src.type);
        }
    }
}

IMF_TUNED_KERNEL(MIN_MAX_3D)
{
    if (tile.y0 + threadIdx.y >= tile.y1)
        return;
    const int y = 2 * (tile.y0 + threadIdx.y), z = tile.z + window.src_z;
    const int length = MIN_MAX_LANE_BYTES / imf_type_size(src.type);
    const int margin = margin_lanes(window, src.type), lane = threadIdx.x;
    const int x = tile.x0 * span_columns(window, src.type) + (lane - margin) * length;
    /* A lane outside the row reads what its nearest inside does, which costs nothing more. */
    lane_place at = {imf_clamp(x, 0, (src.width - 1) / length * length), y, z};
    uint32_t words[2][WORDS];
    IMF_UNROLL
    for (int i = 0; i < WORDS; i++) {
        words[0][i] = words[1][i] = least_samples(src.type);
        at.inside[i] = bits_inside(src, x + i * length / WORDS);
    }

    const uint32_t min_flip = src.type == IMF_F32 ? 0x80000000 : ~0u, flip = is_min ? min_flip : 0;
    const bool is_cut = y < window.reach_y || src.height - 1 - y <= window.reach_y ||
                        z < window.reach_z || src.depth - z <= window.reach_z;
    if (is_cut)
        join_rows<true>(words, src, at, by_width, widths, window.reach_x, flip);
    else if (is_min)
        join_rows<false>(words, src, at, by_width, widths, window.reach_x, min_flip);
    else
        join_rows<false>(words, src, at, by_width, widths, window.reach_x, 0);

    if (lane < margin || lane >= MIN_MAX_LANES - margin || x >= src.width)
        return;
    IMF_UNROLL
    for (int row = 0; row < 2; row++) {
        if (y + row == dst.height)
            return;
        sample_vector result;
        IMF_UNROLL
        for (int i = 0; i < WORDS; i++) {
            result.words[i] = words[row][i] ^ flip;
            if (src.type == IMF_F32 && at.inside[i])
                result.words[i] = in_raster_order(result.words[i], src, rows, x + i, y + row, z);
        }
        store_vector(dst, x, y + row, tile.z, length, result);
    }
}
