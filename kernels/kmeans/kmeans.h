/* Lloyd's k-means with greedy k-means++ starts (Arthur and Vassilvitskii). ImageJ has no such
 * command. A bounding box round each patch of pixels rules out most centres for it, and sums are
 * exact, so the result does not depend on the device.
 *
 * A pixel is a point on five axes: three of colour, then x and y. Centres are float planes with a
 * row for each axis and a column for each cluster. The kernels run in this order:
 *
 *     layers.c     may gather the pixels of a stack into one image
 *     sample.c     finds the pixels that count, and draws a sample of them
 *     summarise.c  puts a box round each patch of the image
 *     colors.h     may replace the pixels by a shorter list of their colours
 *     search.c     tries the restarts on the sample
 *     tally.c      takes a step of Lloyd's algorithm, again and again
 *     reseed.c     moves the centres that a step left empty
 *     paint.c      writes the output
 *
 * Most have one text for every device, written in the terms of common/warp.h and lanes.h. */
#ifndef KERNELS_KMEANS_H
#define KERNELS_KMEANS_H

#include "common/rounding.h"

enum { MAX_CLUSTERS = 1024 };

enum { COLOR_AXES = 3, AXIS_X = 3, AXIS_Y = 4, AXES = 5 };

/* Sets of axes, as bits. */
enum { AXES_GRAY = 1, AXES_RGB = 7, AXES_POSITION = 1 << AXIS_X | 1 << AXIS_Y };

/* What is summed over a cluster: each axis, then these. */
enum { SLOT_COUNT = AXES, SLOT_ERROR, SLOTS = 8 };

/* Each sum is kept exactly, in this many words: see exact_sum.h. */
enum { SUM_BINS = 16, CLUSTER_WORDS = SUM_BINS * SLOTS };

/* Points are handled BATCH at a time: a square patch of the image, or a run of the sample. */
enum { PATCH_SIDE = 16, BATCH = PATCH_SIDE * PATCH_SIDE };

enum { MAX_SAMPLE = 32768 };

/* Squared distance is that over the colour axes, plus `position_weight` times that over x, y. */
typedef struct point_metric {
    int32_t axes;
    float position_weight;
} point_metric;

/* How pixels become points. The kernels take the image as bytes, with its type here, so that
 * they are compiled once and not for each type. */
typedef struct point_space {
    point_metric metric;
    imf_rect area;
    imf_type type;
    int32_t masked;   /* only pixels that are non-zero in the mask count */
    int32_t weighted; /* and the mask says for how many; only if the axes are AXES_RGB */
    int32_t lab;
    float per_white;    /* takes samples to the 0 to 1 that Lab starts from */
    float scale;        /* of colours; a power of two, so that it rounds nothing */
    int32_t layer_bits; /* of a row's number, which are no part of its position: see layers.h */
} point_space;

/* Colours that are not whole numbers are summed as offsets from their centre, which loses less
 * to rounding, and nothing at all when they are equal. */
IMF_FN int offset_axes(point_space space)
{
    return space.lab || space.type == IMF_F32 ? space.metric.axes & AXES_RGB : 0;
}

IMF_FN bool has_axis(int axes, int axis)
{
    return (axes >> axis & 1) != 0;
}

IMF_FN bool has_three_colors(int axes)
{
    return has_axis(axes, 1);
}

/* A centre with no pixels lies infinitely far away on the first axis. */
#define EMPTY_CENTER IMF_INFINITY

/* A summary lets a whole patch be added to a cluster without reading its pixels. */
typedef struct patch_summary {
    float low[AXES], high[AXES];
    float sums[SLOT_ERROR + 1]; /* of offsets and distances from the middle of that box */
} patch_summary;

/* The point of a patch that is farthest from every centre. */
typedef struct far_point {
    float at[AXES];
    float distance;
} far_point;

/* What one pass found for a cluster, in the units of the points. */
typedef struct cluster_totals {
    double mean[AXES];
    double pixels, error;
} cluster_totals;

typedef struct reseed_result {
    int32_t moved, still_empty; /* numbers of centres */
} reseed_result;

/* The pixels that count, among a run of BATCH pixels of a row. */
typedef struct run_pixels {
    uint32_t count;
    float magnitude; /* of the largest sample */
} run_pixels;

/* A sample is drawn by cutting the `total` pixels that count into equal stretches, and taking one
 * pixel from each. */
typedef struct draw_plan {
    uint64_t total, seed;
    int32_t at_random; /* or else from the middle of each stretch */
} draw_plan;

/* The sample is rounded to this grid, which also turns the centres found back into points. */
typedef struct sample_grid {
    double low[AXES], step[AXES];
} sample_grid;

/* A GPU block of a pass over the image takes this many patches of a row. */
enum { BLOCK_PATCHES = 8 };

/* The shared memory or scratch that an assigning pass needs. */
IMF_FN int shortlist_bytes(int k)
{
    return BLOCK_PATCHES * k * (int)sizeof(uint16_t);
}

/* On the CPU, kmeans_tally keeps a tile's sums in this much scratch, after the shortlists. */
IMF_FN int tile_sums_bytes(int k)
{
    return k * (CLUSTER_WORDS * (int)sizeof(uint64_t) + 1);
}

enum { MAX_BATCHES = MAX_SAMPLE / BATCH, MAX_TRIALS = 8 };

/* kmeans_search keeps the centres and a row of errors in shared memory or scratch. After them come
 * the trials' further rows while it seeds, and then the clusters' sums. Sharing that place lets
 * 1,024 clusters fit in the 48 KB that every GPU has. */
IMF_FN int search_bytes(int k)
{
    const int seeding_words = MAX_TRIALS * MAX_BATCHES, sum_words = k * (SLOT_COUNT + 1);
    return (k * AXES + MAX_BATCHES + imf_max(seeding_words, sum_words)) * 4;
}

#define PIXEL_PASS_(name)                                                                          \
    name, IMF_BLOCK(64, 1), IMF_TILE(BLOCK_PATCHES *PATCH_SIDE, PATCH_SIDE), (imf_src_u8, image),  \
        (imf_src_u8, mask), (point_space, space)
#define ASSIGNING_PASS_(name)                                                                      \
    PIXEL_PASS_(name), (const patch_summary *, summaries), (imf_src_f32, centers)

/* Writes the mask of pixels that count. `alpha` and `selection` are read only if `has_` says so. */
#define KMEANS_FIND_PIXELS                                                                         \
    kmeans_find_pixels, IMF_BLOCK(256, 1), IMF_TILE(BATCH, 8), (imf_src, src), (imf_src, alpha),   \
        (int, has_alpha), (imf_src_u8, selection), (int, has_selection), (imf_rect, area),         \
        (imf_dst_u8, mask), (run_pixels *, runs)

/* Unless `needs_sums`, the only sum that is sure to be written is SLOT_COUNT. */
#define KMEANS_SUMMARISE                                                                           \
    PIXEL_PASS_(kmeans_summarise), (int, needs_sums), (patch_summary *, summaries)

/* Assigns each pixel, and adds the axes of `summed` to one of `copies` sets of sums. Unless
 * `same_colors`, the colours summed are the samples themselves, at the scale of `summed`. */
#define KMEANS_TALLY                                                                               \
    ASSIGNING_PASS_(kmeans_tally), (point_space, summed), (int, same_colors), (uint64_t *, sums),  \
        (int, copies)

/* Stores each cluster's COLOR_AXES `colors` in its pixels; `dst` is bytes of `dst_type`. */
#define KMEANS_PAINT                                                                               \
    ASSIGNING_PASS_(kmeans_paint), (const uint32_t *, colors), (imf_dst_u8, dst),                  \
        (imf_type, dst_type)

#define KMEANS_FIND_FAR_POINTS ASSIGNING_PASS_(kmeans_find_far_points), (far_point *, far_points)

/* An item is a cluster. `offsets` is the axes that were summed as such. Clears the sums. */
#define KMEANS_UPDATE                                                                              \
    kmeans_update, IMF_BLOCK(CLUSTER_WORDS, 1), IMF_TILE(1, 1), (uint64_t *, sums), (int, copies), \
        (int, offsets), (imf_src_f32, centers), (imf_dst_f32, next), (cluster_totals *, totals)

/* Launched over one item. */
#define KMEANS_RESEED                                                                              \
    kmeans_reseed, IMF_BLOCK(1024, 1), IMF_TILE(1, 1), (far_point *, far_points), (int, count),    \
        (point_metric, metric), (imf_dst_f32, centers), (reseed_result *, outcome)

/* Launched over one item. */
#define KMEANS_SNAP                                                                                \
    kmeans_snap, IMF_BLOCK(1024, 1), IMF_TILE(1, 1), (imf_dst_f32, sample),                        \
        (point_metric, metric), (sample_grid *, grid)

/* Each z is a restart: it has a row of `work`, a plane of `found` and one of the `errors`. */
#define KMEANS_SEARCH                                                                              \
    kmeans_search, IMF_BLOCK(512, 1), IMF_TILE(1, 1), (imf_src_f32, sample), (int, axes),          \
        (uint64_t, seed), (int, steps), (imf_dst_f32, work), (imf_dst_f32, found),                 \
        (float *, errors)

#endif
