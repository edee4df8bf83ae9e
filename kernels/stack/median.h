/* The median of each pixel through a stack. It is found a bit at a time, by counting the samples
 * below a candidate: that needs no sorting and no branches, and is linear in the slices. */
#ifndef KERNELS_STACK_MEDIAN_H
#define KERNELS_STACK_MEDIAN_H

#include "common/extremes.h"
#include "common/slice_groups.h"

/* `zero` is taken from the result. */
#define MEDIAN_OF_SLICES                                                                           \
    median_of_slices, IMF_BLOCK(64, 4), IMF_TILE(64, 4), (imf_src, slices), (imf_dst_f32, dst),    \
        (slice_groups, groups), (float, zero)

/* The pixels that one thread does at once; on the CPU, it has scratch for all of their keys. */
enum { MEDIAN_LANES = IMF_GPU ? 1 : 32 };

enum { GREATEST_KEY = 0x7fffffff, LEAST_KEY = -GREATEST_KEY - 1 };

/* Keys are in the samples' order, with NaN last. They are signed because AVX2 compares only so. */
IMF_FN int32_t median_key(imf_src slices, int x, int y, int z)
{
    const uint32_t raw = imf_get_raw(slices, x, y, z);
    if (slices.type != IMF_F32)
        return (int32_t)raw;
    const float v = imf_float_from_bits(raw);
    return imf_is_nan(v) ? (int32_t)GREATEST_KEY : (int32_t)(ordered_key(v) ^ 0x80000000);
}

IMF_FN float median_value(imf_type type, int32_t key)
{
    return type == IMF_F32 ? ordered_value((uint32_t)key ^ 0x80000000) : (float)key;
}

/* The samples of MEDIAN_LANES pixels, from (x, y) on, for plane z of the output. */
typedef struct pixel_columns {
    imf_src slices;
    int x, y, z;
    int first_plane, colors, count;
    const int32_t *keys; /* on the CPU: each slice's lanes in turn */
} pixel_columns;

IMF_FN int32_t column_key(pixel_columns c, int slice, int lane)
{
    return IMF_GPU ? median_key(c.slices, c.x, c.y, c.first_plane + slice * c.colors)
                   : c.keys[(int64_t)slice * MEDIAN_LANES + lane];
}

/* Finds the key with `rank` others before it. */
IMF_FN void find_rank(pixel_columns c, int rank, int32_t found[MEDIAN_LANES])
{
    const imf_type type = c.slices.type;
    for (int lane = 0; lane < MEDIAN_LANES; lane++)
        found[lane] = type == IMF_F32 ? (int32_t)LEAST_KEY : 0;
    for (uint32_t bit = 1u << (8 * imf_type_size(type) - 1); bit; bit >>= 1) {
        int32_t candidate[MEDIAN_LANES], below[MEDIAN_LANES] = {0};
        for (int lane = 0; lane < MEDIAN_LANES; lane++)
            candidate[lane] = (int32_t)((uint32_t)found[lane] + bit);
        for (int slice = 0; slice < c.count; slice++)
            for (int lane = 0; lane < MEDIAN_LANES; lane++)
                below[lane] += column_key(c, slice, lane) < candidate[lane];
        for (int lane = 0; lane < MEDIAN_LANES; lane++)
            found[lane] = below[lane] <= rank ? candidate[lane] : found[lane];
    }
}

/* Finds the key that follows `lower`, which has that rank. */
IMF_FN void find_next(pixel_columns c, int rank, const int32_t lower[MEDIAN_LANES],
                      int32_t next[MEDIAN_LANES])
{
    int32_t not_above[MEDIAN_LANES] = {0};
    for (int lane = 0; lane < MEDIAN_LANES; lane++)
        next[lane] = GREATEST_KEY;
    for (int slice = 0; slice < c.count; slice++) {
        for (int lane = 0; lane < MEDIAN_LANES; lane++) {
            const int32_t key = column_key(c, slice, lane);
            not_above[lane] += key <= lower[lane];
            next[lane] = imf_min(next[lane], key > lower[lane] ? key : (int32_t)GREATEST_KEY);
        }
    }
    for (int lane = 0; lane < MEDIAN_LANES; lane++)
        next[lane] = not_above[lane] > rank + 1 ? lower[lane] : next[lane];
}

/* Writes the medians of the first `lanes` pixels. */
IMF_FN void put_medians(pixel_columns c, imf_dst_f32 dst, int lanes, float zero)
{
    const int rank = (c.count - 1) / 2;
    const bool even = c.count % 2 == 0;
    int32_t lower[MEDIAN_LANES], upper[MEDIAN_LANES] = {0};
    find_rank(c, rank, lower);
    if (even)
        find_next(c, rank, lower, upper);
    for (int lane = 0; lane < lanes; lane++) {
        const float low = median_value(c.slices.type, lower[lane]);
        const float middle = even ? (low + median_value(c.slices.type, upper[lane])) / 2 : low;
        IMF_AT(dst, c.x + lane, c.y, c.z) = imf_canonical(middle - zero);
    }
}

#endif
