/* The first kernel of a large sigma. Each warp shrinks part of a row into shared memory, and then
 * each thread blurs a run of the short lines there. */
#include "gaussian_group_gpu.h"
#include "gaussian_line_gpu.h"

enum { SHRINK_ROUND = 30 }; /* the samples that a warp's 32 groups make */

/* A warp makes up to `count` samples from `j` on, with a group in each lane. If INSIDE, they are
 * all in the short line, and their pixels all in the row. */
template <int ROUNDS, bool INSIDE>
IMF_FN void shrink_rounds(float *out, imf_src row, int j, int count, gaussian_scale across,
                          int factor, const float4 *splines)
{
    const int x = gaussian_group_start(across, j + threadIdx.x);
    if (INSIDE)
        row.data = (const char *)row.data + (int64_t)x * imf_type_size(row.type);
    group_sums sums[ROUNDS];
#pragma unroll(ROUNDS == 1 ? 8 : INSIDE ? 4 : 2)
    for (int i = 0; i < factor; i++) {
        const float4 weights = __ldg(splines + i);
        IMF_UNROLL
        for (int round = 0; round < ROUNDS; round++) {
            const int offset = i + round * SHRINK_ROUND * factor;
            sums[round].add(
                imf_get(row, INSIDE ? offset : imf_clamp(x + offset, 0, row.width - 1), 0, 0),
                weights);
        }
    }
    IMF_UNROLL
    for (int round = 0; round < ROUNDS; round++) {
        const int at = round * SHRINK_ROUND + threadIdx.x;
        const float sample = sums[round].first + __shfl_down_sync(~0u, sums[round].second, 1) +
                             __shfl_down_sync(~0u, sums[round].third, 2);
        if (threadIdx.x < SHRINK_ROUND && at < count)
            out[at] = INSIDE || (unsigned)(j + at) < (unsigned)across.samples ? sample : 0;
    }
}

/* Starts fetching what a loop would otherwise wait for piece by piece. */
IMF_FN void prefetch(const void *address)
{
    asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
}

/* A warp makes samples `first` to `end` - 1 of a row in `line`. Several rounds at once keep loads
 * in flight, but long groups would then overflow the cache. */
template <int ROUNDS>
IMF_FN void shrink_row(float *line, imf_src row, int first, int end, gaussian_scale across,
                       const float4 *splines)
{
    const int size = imf_type_size(row.type), step = ROUNDS * SHRINK_ROUND, factor = across.factor;
    const int right = imf_min(gaussian_group_start(across, end + 2), row.width);
#pragma unroll 1
    for (int x = imf_max(gaussian_group_start(across, first), 0) + threadIdx.x * 64 / size;
         x < right; x += 32 * 64 / size)
        prefetch((const char *)row.data + (int64_t)x * size);
#pragma unroll 1
    for (int j = first; j < end; j += step, line += step) {
        if (j < 0 || j + step > across.samples || gaussian_group_start(across, j) < 0 ||
            gaussian_group_start(across, j + step + 2) > row.width)
            shrink_rounds<ROUNDS, false>(line, row, j, end - j, across, factor, splines);
        else if (ROUNDS > 1 && factor == 2) /* where the loop over a group would cost the most */
            shrink_rounds<ROUNDS, true>(line, row, j, end - j, across, 2, splines);
        else
            shrink_rounds<ROUNDS, true>(line, row, j, end - j, across, factor, splines);
    }
}

IMF_TUNED_KERNEL(GAUSSIAN_NARROW)
{
    constexpr int ROWS = GAUSSIAN_NARROW_ROWS;
    float *lines = (float *)tile.scratch + GAUSSIAN_NARROW_MARGIN;
    const int y = tile.y0 + threadIdx.y;
    if (y < tile.y1) {
        src.data = IMF_ROW(src, y, tile.z);
        float *line = lines + threadIdx.y * GAUSSIAN_NARROW_PITCH - taps.radius;
        const int first = tile.x0 - taps.radius, end = tile.x1 + taps.radius;
        if (across.factor > 12)
            shrink_row<1>(line, src, first, end, across, (const float4 *)splines);
        else
            shrink_row<5>(line, src, first, end, across, (const float4 *)splines);
    }
    __syncthreads();

    /* Neighbouring lanes take different rows, and so different banks. */
    const int row = threadIdx.x % ROWS, column = (threadIdx.y * 32 + threadIdx.x) / ROWS * ROW_RUN;
    if (column >= tile.x1 - tile.x0 || row >= tile.y1 - tile.y0)
        return;
    const int j = tile.x0 + column;
    float sums[ROW_RUN][1];
    blur_run(sums, chunked_row<false>{lines + row * GAUSSIAN_NARROW_PITCH + column, IMF_F32}, taps,
             j, across.samples);
    store_row_run(&IMF_AT(narrow, j - held.x, tile.y0 + row - held.y, tile.z), sums);
}
