/* Medians. A window that the border cuts may have an even count, and then the two middle samples
 * are averaged. */
#ifndef KERNELS_RANK_3D_MEDIAN_H
#define KERNELS_RANK_3D_MEDIAN_H

#include "ball.h"
#include "common/sort_keys.h"

/* Returns the raw sample halfway between two keys. */
IMF_FN uint32_t mean_of_keys(imf_type type, uint32_t lower, uint32_t upper)
{
    if (type != IMF_F32)
        return (lower + upper + 1) / 2;
    const float sum =
        imf_float_from_bits(raw_of(type, lower)) + imf_float_from_bits(raw_of(type, upper));
    return imf_float_bits(imf_canonical(sum / 2));
}

IMF_FN uint32_t median_of_keys(imf_type type, int count, uint32_t lower, uint32_t upper)
{
    return count & 1 ? raw_of(type, lower) : mean_of_keys(type, lower, upper);
}

/* Any window: the median's key is found a bit at a time, from the top, by counting the keys below
 * a guess. The extent is part of dst. The CPU counts in 16 bits, and needs MEDIAN_STRIP_BYTES of
 * scratch for each voxel of the window. */
enum { MAX_MEDIAN_VOXELS = 65535, MEDIAN_STRIP_BYTES = 128 };
#define MEDIAN_BY_BITS                                                                             \
    median_by_bits, IMF_BLOCK(256, 1), IMF_TILE(64, 16), (imf_src, src), (imf_dst, dst),           \
        (const ball_row *, rows), (ball, window)

/* Small windows, on a GPU, away from the sides of a plane: a sorting network in registers. A thread
 * sorts one float's window, or those of two neighbouring integers side by side. */
enum { MAX_NETWORK_VOXELS = 125 };

typedef struct network_taps {
    imf_type type;
    int32_t count, left;
    int64_t bytes[MAX_NETWORK_VOXELS]; /* from a voxel to each of those in its window */
} network_taps;

IMF_FN int voxels_for_a_thread(imf_type type)
{
    return type == IMF_F32 ? 1 : 2;
}

/* The extent is threads from column taps.left on, by rows and planes. src and dst start at the same
 * plane. They are passed as u8, so that the integer types share one network. */
#define MEDIAN_NETWORK(voxels)                                                                     \
    median_network_##voxels, IMF_BLOCK(32, 4), IMF_TILE(32, 4), (imf_src_u8, src),                 \
        (imf_dst_u8, dst), (network_taps, taps)

#endif
