/* Medians of any disc, in time about proportional to its radius.
 *
 * The pixels that a tile's windows cover, its region, are sorted once. A window then slides down
 * each column, counting its pixels that rank below some place in that order, and from there the
 * order is searched for the median, a chunk of positions at a time. Sorting makes this the same
 * for every sample type. */
#ifndef KERNELS_RANK_SORTED_TILES_H
#define KERNELS_RANK_SORTED_TILES_H

#include "median.h"

/* A position in a region is a byte of x and, above it, a byte of y. */
enum { REGION_MAX_SIDE = 256, TILE_MAX_SIDE = 64, CHUNK = 32 };

typedef struct tile_plan {
    imf_rect area;
    int32_t side, across, count; /* of the tiles */
    int32_t workers;
    int32_t capacity;  /* a region's pixels, rounded up to whole chunks */
    int32_t only_nan;  /* do just the regions that hold NaN, and none unless `nan_seen` is set */
    int32_t in_buffer; /* a GPU works in `workspace`, as its shared memory is too small */
} tile_plan;

/* A worker needs these bytes for each of its `capacity` pixels. A GPU block also needs
 * SORTER_SHARED_BYTES of shared memory. */
enum { GPU_BYTES_PER_PIXEL = 5, CPU_BYTES_PER_PIXEL = 8, SORTER_SHARED_BYTES = 9 * 1024 };

/* Over an extent one wide, with a row for each worker. */
#define MEDIAN_SORTED_TILES                                                                        \
    median_sorted_tiles, IMF_BLOCK(32, 8), IMF_TILE(1, 1), (imf_src, src), (imf_dst, dst),         \
        (disc, window), (tile_plan, plan), (const uint32_t *, nan_seen), (uint8_t *, workspace)

#endif
