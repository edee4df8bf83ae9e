/* For kernels in which a thread keeps a total for each of some neighbouring pixels. A GPU loads
 * such a run with one instruction, and on the CPU a loop over it vectorises.
 *
 * Buffers must be aligned and runs start at multiples of GPU_RUN: a GPU's may reach into a row's
 * padding. */
#ifndef KERNELS_STACK_PIXEL_RUNS_H
#define KERNELS_STACK_PIXEL_RUNS_H

#include "common/map.h"
#include "common/warp.h"

enum { GPU_RUN = 4, RUN = IMF_GPU ? GPU_RUN : 1024, RUNS_WIDTH = GPU_WARP_SIZE * GPU_RUN };

typedef struct vector_run {
    int x, y, length;
} vector_run;

/* NOLINTBEGIN(bugprone-macro-parentheses) */

/* Goes through the runs of every `rows`th row of the tile. The tile is RUNS_WIDTH wide. */
#define FOR_RUNS(run, rows)                                                                        \
    for (vector_run run = {0, tile.y0 + WARP_INDEX * (rows), 0}; run.y < tile.y1;                  \
         run.y += imf_min(BLOCK_WARPS * (rows), tile.y1 - run.y))                                  \
        for (run.x = tile.x0 + LANE * RUN; (run.length = imf_min(tile.x1 - run.x, RUN)) > 0;       \
             run.x += IMF_GPU ? RUNS_WIDTH : run.length)

#if IMF_GPU

#define FOR_PIXELS(i, run)                                                                         \
    IMF_UNROLL                                                                                     \
    for (int i = 0; i < RUN; i++)

/* Before a loop that reads runs, so that several loads are in flight. */
#define OVERLAP_READS _Pragma("unroll 8")

typedef sample_vector run_samples;

IMF_FN run_samples read_run(imf_src planes, int x, int y, int z)
{
    return load_vector(planes, x, y, z, RUN);
}

IMF_FN uint32_t run_sample(const run_samples &samples, imf_type type, int i)
{
    return vector_sample(samples, type, i);
}

#else

#define FOR_PIXELS(i, run)                                                                         \
    IMF_INDEPENDENT                                                                                \
    for (int i = 0; i < run.length; i++)
#define OVERLAP_READS

typedef const void *run_samples;

IMF_FN run_samples read_run(imf_src planes, int x, int y, int z)
{
    return (const char *)IMF_ROW(planes, y, z) + (int64_t)x * imf_type_size(planes.type);
}

IMF_FN uint32_t run_sample(run_samples samples, imf_type type, int i)
{
    const imf_src row = {samples, 0, 0, RUN, 1, 1, type};
    return imf_get_raw(row, i, 0, 0);
}

#endif

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
