/* The least and greatest sample of some planes, NaN left out. */
#ifndef KERNELS_COMMON_EXTREMES_H
#define KERNELS_COMMON_EXTREMES_H

#include <imgfilter/kernel.h>

enum { EXTREMES_WIDTH = 512, EXTREMES_HEIGHT = 32 };

/* `keys` is two words that start at zero; extremes_low and extremes_high read them. */
#define EXTREMES                                                                                   \
    extremes, IMF_BLOCK(32, 8), IMF_TILE(EXTREMES_WIDTH, EXTREMES_HEIGHT), (imf_src, src),         \
        (uint32_t *, keys)

/* Finds each plane's own extremes. `step` is the words from one plane's keys to the next's. */
#define PLANE_EXTREMES                                                                             \
    plane_extremes, IMF_BLOCK(32, 8), IMF_TILE(EXTREMES_WIDTH, EXTREMES_HEIGHT), (imf_src, src),   \
        (uint32_t *, keys), (int, step)

/* Needs no zeroed words and no atomics, so `keys` may be the host's memory. Launch it over all of
 * src. It leaves two keys for each tile, and the greatest of each kind are the planes'. */
#define PARTIAL_EXTREMES                                                                           \
    partial_extremes, IMF_BLOCK(32, 8), IMF_TILE(EXTREMES_WIDTH, EXTREMES_HEIGHT), (imf_src, src), \
        (uint32_t *, keys)

/* Returns how many tiles come before the one that holds (x, y, z). */
IMF_FN int64_t extremes_tiles_before(int width, int height, int x, int y, int z)
{
    const int64_t columns = (width - 1) / EXTREMES_WIDTH + 1;
    const int64_t rows = (height - 1) / EXTREMES_HEIGHT + 1;
    return (z * rows + y / EXTREMES_HEIGHT) * columns + x / EXTREMES_WIDTH;
}

/* Maps floats to integers in the same order, none of them 0 or all ones. */
IMF_FN uint32_t ordered_key(float v)
{
    const uint32_t bits = imf_float_bits(v + 0.0f); /* -0 counts as 0 */
    return bits >> 31 ? ~bits : bits | 0x80000000;
}

IMF_FN float ordered_value(uint32_t key)
{
    return imf_float_from_bits(key >> 31 ? key & 0x7fffffff : ~key);
}

/* The least is kept inverted, so that both keys only grow, from 0. */
IMF_FN void extremes_merge(uint32_t *keys, float low, float high)
{
    if (low <= high) {
        imf_atomic_max(&keys[0], ~ordered_key(low));
        imf_atomic_max(&keys[1], ordered_key(high));
    }
}

/* With nothing but NaN these are the greatest and the least float, as in ImageJ. */
IMF_FN float extremes_low(const uint32_t keys[2])
{
    return keys[0] ? ordered_value(~keys[0]) : IMF_FLOAT_MAX;
}

IMF_FN float extremes_high(const uint32_t keys[2])
{
    return keys[1] ? ordered_value(keys[1]) : -IMF_FLOAT_MAX;
}

#endif
