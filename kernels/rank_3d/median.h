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

/* Any window: the median's key is found a bit at a time, from the top, by counting the keys below
 * a guess. The extent is dst. The CPU counts in 16 bits, and needs MEDIAN_STRIP_BYTES of
 * scratch for each voxel of the window. */
enum { MAX_MEDIAN_VOXELS = 65535, MEDIAN_STRIP_BYTES = 128 };
#define MEDIAN_BY_BITS                                                                             \
    median_by_bits, IMF_BLOCK(256, 1), IMF_TILE(64, 16), (imf_src, src), (imf_dst, dst),           \
        (const ball_row *, rows), (ball, window)

/* Small windows, on a GPU: a sorting network in registers. A thread
 * sorts one float's window, or those of two neighbouring integers side by side. */
enum { MAX_NETWORK_VOXELS = 125 };

typedef struct network_taps {
    imf_type type;
    ball window;
    /* From a voxel to each of those in its window. */
    int64_t bytes[MAX_NETWORK_VOXELS];
    int8_t dx[MAX_NETWORK_VOXELS], dy[MAX_NETWORK_VOXELS], dz[MAX_NETWORK_VOXELS];
} network_taps;

IMF_FN int voxels_for_a_thread(imf_type type)
{
    return type == IMF_F32 ? 1 : 2;
}

/* The extent is threads, by rows and planes of dst. src and dst keep their widths but are passed as
 * u8, so that the integer types share one network. */
#define MEDIAN_NETWORK(voxels)                                                                     \
    median_network_##voxels, IMF_BLOCK(32, 4), IMF_TILE(32, 4), (imf_src_u8, src),                 \
        (imf_dst_u8, dst), (network_taps, taps)

#endif
