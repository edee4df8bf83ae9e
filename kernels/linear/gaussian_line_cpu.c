/* Both directions are one loop over rows given by pointers: across rows they are different rows,
 * and along a row they are the same one, shifted. */
#include "gaussian_line_cpu.h"

/* Sums the taps of a block of outputs at `x`, where around[d] is the row at distance d. They begin
 * with the centre's tap, or if `begun` with what `out` holds. */
IMF_FN void blur_block(float *out, const float *const *around, int x, const gaussian_taps *taps,
                       bool begun)
{
    eight_floats sums[BLUR_BLOCK / 8];
    IMF_UNROLL
    for (int i = 0; i < BLUR_BLOCK / 8; i++) {
        sums[i] = ((const eight_floats *)(begun ? out + x : around[0] + x))[i];
        if (!begun)
            sums[i] *= taps->weight[0];
    }
    for (int d = 1; d <= taps->radius; d++) {
        const eight_floats *before = (const eight_floats *)(around[-d] + x);
        const eight_floats *after = (const eight_floats *)(around[d] + x);
        IMF_UNROLL
        for (int i = 0; i < BLUR_BLOCK / 8; i++)
            sums[i] += taps->weight[d] * (before[i] + after[i]);
    }
    IMF_UNROLL
    for (int i = 0; i < BLUR_BLOCK / 8; i++)
        ((eight_floats *)(out + x))[i] = sums[i];
}

/* Computes outputs `from` to `to` - 1. */
IMF_FN void blur_blocks(float *out, const float *const *around, int from, int to,
                        const gaussian_taps *taps, bool begun)
{
    for (int x = from; x < to; x += BLUR_BLOCK)
        blur_block(out, around, x, taps, begun);
}

static IMF_AVX2 void blur_blocks_avx2(float *out, const float *const *around, int from, int to,
                                      const gaussian_taps *taps, bool begun)
{
    blur_blocks(out, around, from, to, taps, begun);
}

static void sum_taps(bool avx2, float *out, const float *const *around, int from, int to,
                     const gaussian_taps *taps, bool begun)
{
    if (avx2)
        blur_blocks_avx2(out, around, from, to, taps, begun);
    else
        blur_blocks(out, around, from, to, taps, begun);
}

/* Computes outputs `from` to `to` - 1 of blur_along, some of which take a share of an end. */
static void blur_near_end(bool avx2, float *restrict out, const float *const *around, int from,
                          int to, int start, int length, const gaussian_taps *taps)
{
    const float *line = around[0];
    const int last = length - 1 - start, reach = gaussian_reach_of_last(taps->radius, length);
    for (int i = from; i < to; i++)
        out[i] = line[i] * taps->weight[0];
    for (int i = from; i < imf_min(to, taps->radius + 1 - start); i++)
        out[i] += taps->beyond[start + i] * line[-start];
    for (int i = imf_max(from, last - reach); i < imf_min(to, last + 1); i++)
        out[i] += taps->beyond[last - i] * line[last];
    sum_taps(avx2, out, around, from, to, taps, true);
}

void blur_along(bool avx2, float *out, const float *const *around, int start, int count, int length,
                const gaussian_taps *taps)
{
    const int end = whole_blocks(count), head = start <= taps->radius ? BLUR_BLOCK : 0;
    const int tail = imf_clamp((length - 1 - start - taps->radius) & -BLUR_BLOCK, head, end);
    if (head > 0)
        blur_near_end(avx2, out, around, 0, head, start, length, taps);
    sum_taps(avx2, out, around, head, tail, taps, false);
    if (tail < end)
        blur_near_end(avx2, out, around, tail, end, start, length, taps);
}

void blur_across(bool avx2, float *restrict out, const float *const *around, int at, int count,
                 int length, const gaussian_taps *taps)
{
    const int to_last = length - 1 - at, end = whole_blocks(count);
    const bool near_first = at <= taps->radius;
    const bool near_last = to_last <= gaussian_reach_of_last(taps->radius, length);
    for (int x = 0; (near_first || near_last) && x < end; x++) {
        out[x] = around[0][x] * taps->weight[0];
        if (near_first)
            out[x] += taps->beyond[at] * around[-at][x];
        if (near_last)
            out[x] += taps->beyond[to_last] * around[to_last][x];
    }
    sum_taps(avx2, out, around, 0, end, taps, near_first || near_last);
}
