/* Medians. A window that the border cuts may have an even count, and then the two middle samples
 * are averaged. */
#ifndef KERNELS_RANK_3D_MEDIAN_H
#define KERNELS_RANK_3D_MEDIAN_H

#include "ball.h"
#include "common/rounding.h"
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

/* Any window, on the CPU: the median's key is found a bit at a time, from the top, by counting the
 * keys below a guess. The extent is dst. It counts in 16 bits, and needs MEDIAN_STRIP_BYTES of
 * scratch for each voxel of the window. */
enum { MAX_MEDIAN_VOXELS = 65535, MEDIAN_STRIP_BYTES = 128 };
#define MEDIAN_BY_BITS                                                                             \
    median_by_bits, IMF_BLOCK(1, 1), IMF_TILE(64, 16), (imf_src, src), (imf_dst, dst),             \
        (const ball_row *, rows), (ball, window)

/* Any window, on a GPU: the same, for 32 samples at once. The window's rows are sorted by falling
 * length, and taken in groups. A word of a bit plane has one bit of the keys that a group has in a
 * column, and a piece is the part of such a word that lies in the window. */
enum { GROUP_ROWS = 32, SET_PIECES = 4, PLANE_THREADS = 256 };

typedef struct __attribute__((aligned(16))) piece_set {
    int32_t word[SET_PIECES];  /* from the window's first column in a plane of the first group */
    uint32_t rows[SET_PIECES]; /* a bit for each that reaches dx */
    int16_t group[SET_PIECES], dx[SET_PIECES];
} piece_set;

typedef struct plane_plan {
    ball window;
    int32_t groups;
    int32_t sharers; /* the threads that take a voxel's sets in turn: a power of two */
    int32_t turns;   /* how many sets each of them has */
    int32_t columns; /* that the windows of a block's voxels cover */
    int32_t workers;
    int32_t bytes;     /* that a worker needs */
    int32_t in_buffer; /* they are in `workspace`, as shared memory is too small */
} plane_plan;

IMF_FN int worker_bytes(plane_plan plan, int key_bits)
{
    const int words = plan.turns * PLANE_THREADS * SET_PIECES +
                      plan.groups * (2 * GROUP_ROWS + 1 + key_bits * plan.columns);
    return (int)sizeof(uint32_t) * round_up(words, SET_PIECES);
}

/* Over the workers. */
#define MEDIAN_BY_PLANES                                                                           \
    median_by_planes, IMF_BLOCK(PLANE_THREADS, 1), IMF_TILE(1, 1), (imf_src, src), (imf_dst, dst), \
        (const ball_row *, rows), (const piece_set *, sets), (plane_plan, plan),                   \
        (uint8_t *, workspace)

/* Small windows, on a GPU: sorting networks in registers. A word holds one float's key, or those of
 * two neighbouring integers side by side. A window is sorted in two halves, and the first half also
 * serves the window in the next row, if they overlap that much. */
enum { MAX_NETWORK_VOXELS = 125, MAX_HALF_VOXELS = MAX_NETWORK_VOXELS / 2 + 1 };

/* Packs small signed numbers, so that one addition tests an offset against every side. There is an
 * x for each of a word's two voxels. */
IMF_FN uint32_t pack_axes(int first_x, int second_x, int y, int z)
{
    return (uint32_t)first_x + ((uint32_t)second_x << 8) + ((uint32_t)y << 16) +
           ((uint32_t)z << 24);
}

/* The offsets from a thread's first voxel to those in half of a window. The rest are 0. */
typedef struct tap_list {
    int64_t bytes[MAX_HALF_VOXELS];
    uint32_t axes[MAX_HALF_VOXELS];
    int32_t count;
} tap_list;

typedef struct network_taps {
    imf_type type;
    ball window;
    int32_t rows; /* of a thread: 1 or 2 */
    tap_list shared, own[2];
} network_taps;

IMF_FN int voxels_for_a_thread(imf_type type)
{
    return type == IMF_F32 ? 1 : 2;
}

/* The extent is threads along x and y, by the planes of dst. src and dst keep their widths but are
 * passed as u8, so that the integer types share one network. */
#define MEDIAN_NETWORK(voxels)                                                                     \
    median_network_##voxels, IMF_BLOCK(32, 4), IMF_TILE(32, 4), (imf_src_u8, src),                 \
        (imf_dst_u8, dst), (network_taps, taps)

#endif
