/* The three kernels of a large sigma. */
#include "gaussian_line_gpu.h"

enum {
    SHRINK_ROUNDS = 4, /* done together, to have several loads in flight */
    SHRINK_ROUND = 30, /* the samples that a warp's 32 groups make */
};

struct shared_row {
    const float *start;

    __device__ __forceinline__ imf_type type() const
    {
        return IMF_F32;
    }
    __device__ __forceinline__ float at(int offset, int) const
    {
        return start[offset];
    }
    __device__ __forceinline__ uint4 chunk(int offset) const
    {
        return *(const uint4 *)(start + offset);
    }
};

/* Adds a pixel to its group's three sums. */
IMF_FN void add_to_group(float3 &sums, float pixel, float4 weights)
{
    sums.x += pixel * weights.x;
    sums.y += pixel * weights.y;
    sums.z += pixel * weights.z;
}

/* A warp makes samples `first` to `end` - 1 of row `y` in `line`, with a group in each lane. */
IMF_FN void shrink_row(float *line, imf_src src, int y, int z, int first, int end,
                       gaussian_scale across, const float4 *splines)
{
    for (int done = first; done < end; done += SHRINK_ROUNDS * SHRINK_ROUND) {
        const int x = gaussian_group_start(across, done + threadIdx.x);
        float3 sums[SHRINK_ROUNDS] = {};
        _Pragma("unroll 2") for (int i = 0; i < across.factor; i++)
        {
            const float4 weights = __ldg(splines + i);
            IMF_UNROLL
            for (int round = 0; round < SHRINK_ROUNDS; round++) {
                const int at = x + i + round * SHRINK_ROUND * across.factor;
                add_to_group(sums[round], imf_get(src, imf_clamp(at, 0, src.width - 1), y, z),
                             weights);
            }
        }
        IMF_UNROLL
        for (int round = 0; round < SHRINK_ROUNDS; round++) {
            const int j = done + round * SHRINK_ROUND + threadIdx.x;
            const float sample = sums[round].x + __shfl_down_sync(~0u, sums[round].y, 1) +
                                 __shfl_down_sync(~0u, sums[round].z, 2);
            if (threadIdx.x < SHRINK_ROUND && j < end)
                line[j - first] = (unsigned)j < (unsigned)across.samples ? sample : 0;
        }
    }
}

IMF_TUNED_KERNEL(GAUSSIAN_NARROW)
{
    float *lines = (float *)tile.scratch + GAUSSIAN_NARROW_MARGIN;
    share_beyond(taps);
    if (tile.y0 + threadIdx.y < tile.y1)
        shrink_row(lines + threadIdx.y * GAUSSIAN_NARROW_PITCH - taps.radius, src,
                   tile.y0 + threadIdx.y, tile.z, tile.x0 - taps.radius, tile.x1 + taps.radius,
                   across, (const float4 *)splines);
    __syncthreads();

    /* Neighbouring lanes take different rows, and so different banks. */
    const int row = threadIdx.x % 8, column = (threadIdx.y * 4 + threadIdx.x / 8) * ROW_RUN;
    const int j = tile.x0 + column, y = tile.y0 + row;
    if (j >= tile.x1 || y >= tile.y1)
        return;
    float sums[ROW_RUN][1];
    blur_run<GAUSSIAN_MAX_SHORT_RADIUS>(
        sums, chunked_row<shared_row>{{lines + row * GAUSSIAN_NARROW_PITCH + column}}, taps, j,
        across.samples);
    store_row_run(&IMF_AT(narrow, j - corner.x, y - corner.y, tile.z), sums);
}

/* A thread walks down its column, a group at a time. */
IMF_TUNED_KERNEL(GAUSSIAN_FLATTEN)
{
    const int x = tile.x0 + threadIdx.x;
    if (x >= tile.x1)
        return;
    const int interval = gaussian_interval_of(across, x);
    float weights[4];
    gaussian_enlarging_weights(weights, across, splines_across,
                               x - gaussian_interval_start(across, interval));
    const char *column = (const char *)&IMF_AT(narrow, interval - 2 - corner.x, 0, tile.z);

    const int first = tile.y0 * run, end = imf_min(first + run, down.samples);
    float one_group = 0, two_groups = 0;
    for (int group = first; group < end + 2; group++) {
        const int top = gaussian_group_start(down, group);
        float3 sums = {};
        _Pragma("unroll 2") for (int i = 0; i < down.factor; i++)
        {
            const int y = imf_clamp(top + i, 0, src.height - 1);
            const float *c = (const float *)(column + (y - corner.y) * narrow.pitch);
            const float pixel =
                (unsigned)(y - corner.y) < (unsigned)corner.height
                    ? gaussian_enlarged(weights, __ldg(c), __ldg(c + 1), __ldg(c + 2), __ldg(c + 3))
                    : imf_get(src, x, y, tile.z);
            add_to_group(sums, pixel, __ldg((const float4 *)splines_down + i));
        }
        if (group >= first + 2)
            IMF_AT(flat, x - left, group - 2, tile.z) = two_groups + sums.z;
        two_groups = one_group + sums.y;
        one_group = sums.x;
    }
}

/* Copies `count` rows from `top` on, with zeros for those outside. */
IMF_FN void stage_flat_rows(float *shared, imf_src_f32 flat, int x, int z, int top, int count)
{
    const int column = threadIdx.x % 16 * 4;
    _Pragma("unroll 4") for (int row = threadIdx.y * 2 + threadIdx.x / 16; row < count; row += 16)
    {
        float4 four = {};
        if ((unsigned)(top + row) < (unsigned)flat.height)
            four = __ldg((const float4 *)&IMF_AT(flat, x + column, top + row, z));
        *(float4 *)(shared + row * GAUSSIAN_SHARED_PITCH + column) = four;
    }
}

IMF_TUNED_KERNEL(GAUSSIAN_RESTORE)
{
    float *shared = (float *)tile.scratch;
    const int top = tile.y0 - 2, row = threadIdx.y * COLUMN_RUN;
    share_beyond(taps);
    stage_flat_rows(shared, flat, tile.x0 - area.x, tile.z, top - taps.radius,
                    GAUSSIAN_RESTORE_ROWS + 2 * taps.radius);
    __syncthreads();

    float *mine = shared + row * GAUSSIAN_SHARED_PITCH + 2 * threadIdx.x;
    float c[COLUMN_RUN + 3][2];
    float(&own)[COLUMN_RUN][2] = *(float(*)[COLUMN_RUN][2])c;
    if (top + row > tile.y1)
        memset(c, 0, sizeof c);
    else
        blur_run<GAUSSIAN_MAX_SHORT_RADIUS>(
            own, shared_columns{mine + taps.radius * GAUSSIAN_SHARED_PITCH}, taps, top + row,
            down.samples);

    /* A thread's last intervals also need the first three samples of the thread below. */
    __syncthreads();
    IMF_UNROLL
    for (int i = 0; i < 3; i++)
        *(float2 *)(mine + i * GAUSSIAN_SHARED_PITCH) = make_float2(c[i][0], c[i][1]);
    __syncthreads();
    IMF_UNROLL
    for (int i = COLUMN_RUN; i < COLUMN_RUN + 3; i++)
        shared_columns{mine}.fetch(c[i], i);

    const int x = tile.x0 + 2 * threadIdx.x;
    const int start = gaussian_interval_start(down, tile.y0 + row);
    const int end = imf_min(area.y + area.height, gaussian_interval_start(down, tile.y1));
    if (x >= tile.x1 || start >= end)
        return;
    for (int phase = 0; phase < down.factor; phase++) {
        float weights[4];
        gaussian_enlarging_weights(weights, down, splines, phase);
        int y = start + phase;
        char *to = (char *)IMF_ROW(dst, y, tile.z) + (int64_t)x * sample_bytes(dst.type);
        IMF_UNROLL
        for (int i = 0; i < COLUMN_RUN; i++, y += down.factor, to += down.factor * dst.pitch) {
            if (y < area.y || y >= end)
                continue;
            float pair[2];
            IMF_UNROLL
            for (int lane = 0; lane < 2; lane++)
                pair[lane] = gaussian_enlarged(weights, c[i][lane], c[i + 1][lane], c[i + 2][lane],
                                               c[i + 3][lane]);
            if (unsharp != GAUSSIAN_ONLY_BLUR)
                unsharp_pair(pair, src, x, y, tile.z, unsharp);
            store_pair(dst.type, to, pair);
        }
    }
}
