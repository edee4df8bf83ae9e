/* The three kernels of a large sigma. */
#include "gaussian_line_gpu.h"

enum { SHRINK_ROUND = 30 }; /* the samples that a warp's 32 groups make */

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

/* Runs `call` with `scale.factor` made a constant if it is small. Most of the work is then in the
 * loops over a group, which unroll and need no index arithmetic. */
#define WITH_SMALL_FACTOR(scale, call)                                                             \
    switch ((scale).factor) {                                                                      \
    case 2:                                                                                        \
        (scale).factor = 2, call;                                                                  \
        break;                                                                                     \
    case 3:                                                                                        \
        (scale).factor = 3, call;                                                                  \
        break;                                                                                     \
    case 4:                                                                                        \
        (scale).factor = 4, call;                                                                  \
        break;                                                                                     \
    default:                                                                                       \
        call;                                                                                      \
    }

/* Starts fetching what a loop would otherwise wait for piece by piece. */
IMF_FN void prefetch(const void *address)
{
    asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
}

/* The sums of a group in its three roles. */
struct group_sums {
    float first = GAUSSIAN_EMPTY_SUM, second = GAUSSIAN_EMPTY_SUM, third = GAUSSIAN_EMPTY_SUM;

    __device__ __forceinline__ void add(float pixel, float4 weights)
    {
        first += pixel * weights.x;
        second += pixel * weights.y;
        third += pixel * weights.z;
    }
};

/* A warp makes up to `count` samples from `j` on, with a group in each lane. If `inside`, they
 * are all in the short line, and their pixels all in the row. */
template <int ROUNDS>
IMF_FN void shrink_rounds(float *out, imf_src row, int j, int count, gaussian_scale across,
                          const float4 *splines, bool inside)
{
    const int x = gaussian_group_start(across, j + threadIdx.x);
    if (inside)
        row.data = (const char *)row.data + (int64_t)x * imf_type_size(row.type);
    group_sums sums[ROUNDS];
#pragma unroll(ROUNDS > 1 ? 4 : 8)
    for (int i = 0; i < across.factor; i++) {
        const float4 weights = __ldg(splines + i);
        IMF_UNROLL
        for (int round = 0; round < ROUNDS; round++) {
            const int offset = i + round * SHRINK_ROUND * across.factor;
            sums[round].add(
                imf_get(row, inside ? offset : imf_clamp(x + offset, 0, row.width - 1), 0, 0),
                weights);
        }
    }
    IMF_UNROLL
    for (int round = 0; round < ROUNDS; round++) {
        const int at = round * SHRINK_ROUND + threadIdx.x;
        const float sample = sums[round].first + __shfl_down_sync(~0u, sums[round].second, 1) +
                             __shfl_down_sync(~0u, sums[round].third, 2);
        if (threadIdx.x < SHRINK_ROUND && at < count)
            out[at] = inside || (unsigned)(j + at) < (unsigned)across.samples ? sample : 0;
    }
}

/* A warp makes samples `first` to `end` - 1 of a row in `line`. Several rounds at once keep loads
 * in flight, but long groups would then overflow the cache. */
template <int ROUNDS>
IMF_FN void shrink_row(float *line, imf_src row, int first, int end, gaussian_scale across,
                       const float4 *splines)
{
    const int size = imf_type_size(row.type), step = ROUNDS * SHRINK_ROUND;
    const int right = imf_min(gaussian_group_start(across, end + 2), row.width);
    for (int x = imf_max(gaussian_group_start(across, first), 0) + threadIdx.x * 64 / size;
         x < right; x += 32 * 64 / size)
        prefetch((const char *)row.data + (int64_t)x * size);
    for (int j = first; j < end; j += step, line += step) {
        if (j >= 0 && j + step <= across.samples && gaussian_group_start(across, j) >= 0 &&
            gaussian_group_start(across, j + step + 2) <= row.width)
            shrink_rounds<ROUNDS>(line, row, j, end - j, across, splines, true);
        else
            shrink_rounds<ROUNDS>(line, row, j, end - j, across, splines, false);
    }
}

IMF_TUNED_KERNEL(GAUSSIAN_NARROW)
{
    float *lines = (float *)tile.scratch + GAUSSIAN_NARROW_MARGIN;
    share_beyond(taps);
    const int y = tile.y0 + threadIdx.y;
    if (y < tile.y1) {
        src.data = IMF_ROW(src, y, tile.z);
        float *line = lines + threadIdx.y * GAUSSIAN_NARROW_PITCH - taps.radius;
        const int first = tile.x0 - taps.radius, end = tile.x1 + taps.radius;
        if (across.factor > 12)
            shrink_row<1>(line, src, first, end, across, (const float4 *)splines);
        else
            WITH_SMALL_FACTOR(across,
                              shrink_row<5>(line, src, first, end, across, (const float4 *)splines))
    }
    __syncthreads();

    /* Neighbouring lanes take different rows, and so different banks. */
    const int row = threadIdx.x % 8, column = (threadIdx.y * 4 + threadIdx.x / 8) * ROW_RUN;
    float *mine = lines + row * GAUSSIAN_NARROW_PITCH + column;
    float sums[ROW_RUN][1] = {};
    if (column < tile.x1 - tile.x0 && row < tile.y1 - tile.y0)
        blur_run<GAUSSIAN_MAX_SHORT_RADIUS>(sums, chunked_row<shared_row>{{mine}}, taps,
                                            tile.x0 + column, across.samples);

    /* The results go back through shared memory, so that a warp stores neighbouring ones. */
    __syncthreads();
    store_row_run(mine, sums);
    __syncthreads();
    const float4 *from = (const float4 *)(lines + threadIdx.y * GAUSSIAN_NARROW_PITCH);
    float4 *to = (float4 *)&IMF_AT(narrow, tile.x0 - corner.x, y - corner.y, tile.z);
    IMF_UNROLL
    for (int i = 0; i < GAUSSIAN_NARROW_TILE / 4; i += 32) {
        if (y < tile.y1 && 4 * (i + (int)threadIdx.x) < tile.x1 - tile.x0)
            to[i + threadIdx.x] = from[i + threadIdx.x];
    }
}

/* Makes `count` samples of a column, from `out` downwards. next_pixel() is called for each row of
 * their groups in turn. */
template <class NextPixel>
IMF_FN void shrink_column(char *out, int64_t pitch, int count, int factor, const float4 *splines,
                          NextPixel next_pixel)
{
    float one_group = 0, two_groups = 0;
#pragma unroll 3
    for (int group = -2; group < count; group++) {
        group_sums sums;
#pragma unroll 4
        for (int i = 0; i < factor; i++)
            sums.add(next_pixel(), __ldg(splines + i));
        if (group >= 0) {
            *(float *)out = two_groups + sums.third;
            out += pitch;
        }
        two_groups = one_group + sums.second;
        one_group = sums.first;
    }
}

/* A thread walks down its column. Rows beyond those of `narrow`, which only a selection leaves,
 * are read from the image. */
IMF_TUNED_KERNEL(GAUSSIAN_FLATTEN)
{
    const int x = tile.x0 + threadIdx.x;
    if (x >= tile.x1)
        return;
    const int interval = gaussian_interval_of(across, x);
    float weights[4];
    gaussian_enlarging_weights(weights, across, splines_across,
                               x - gaussian_interval_start(across, interval));
    const char *samples = (const char *)&IMF_AT(narrow, interval - 2 - corner.x, 0, tile.z);
    const uint32_t pitch = narrow.pitch; /* a strip is never wider; this saves instructions */
    const auto samples_of = [&](int row) {
        return (const float *)(samples + (uint64_t)(uint32_t)row * pitch);
    };
    const auto enlarge = [&](int row) {
        const float *c = samples_of(imf_clamp(row, 0, corner.height - 1));
        return gaussian_enlarged(weights, __ldg(c), __ldg(c + 1), __ldg(c + 2), __ldg(c + 3));
    };

    const int first = tile.y0 * run, count = imf_min(run, down.samples - first);
    int row = gaussian_group_start(down, first) - corner.y;
    const int end = row + (count + 2) * down.factor;
    for (int ahead = imf_max(row, 0) + threadIdx.x % 16; ahead < imf_min(end, corner.height);
         ahead += 16)
        prefetch(samples_of(ahead));

    char *out = (char *)&IMF_AT(flat, x - left, first, tile.z);
    const float4 *splines = (const float4 *)splines_down;
    if ((row >= 0 || corner.y == 0) &&
        (end <= corner.height || corner.y + corner.height == src.height)) {
        const auto next = [&] { return enlarge(row++); };
        WITH_SMALL_FACTOR(down, shrink_column(out, flat.pitch, count, down.factor, splines, next))
    } else {
        shrink_column(out, flat.pitch, count, down.factor, splines, [&] {
            const int y = imf_clamp(corner.y + row++, 0, src.height - 1);
            const bool is_blurred = y >= corner.y && y < corner.y + corner.height;
            return is_blurred ? enlarge(y - corner.y) : imf_get(src, x, y, tile.z);
        });
    }
}

/* Copies `count` rows from `top` on, with zeros for those outside. */
IMF_FN void stage_flat_rows(float *shared, imf_src_f32 flat, int x, int z, int top, int count)
{
    enum { STEPS = (GAUSSIAN_RESTORE_ROWS + 2 * GAUSSIAN_MAX_SHORT_RADIUS + 15) / 16 };
    const int column = threadIdx.x % 16 * 4, row = threadIdx.y * 2 + threadIdx.x / 16;
    const char *from = (const char *)&IMF_AT(flat, x + column, top + row, z);
    float4 fours[STEPS] = {};
    IMF_UNROLL
    for (int i = 0; i < STEPS; i++, from += 16 * flat.pitch) {
        if (row + 16 * i < count && (unsigned)(top + row + 16 * i) < (unsigned)flat.height)
            fours[i] = __ldg((const float4 *)from);
    }
    IMF_UNROLL
    for (int i = 0; i < STEPS; i++) {
        if (row + 16 * i < count)
            *(float4 *)(shared + (row + 16 * i) * GAUSSIAN_SHARED_PITCH + column) = fours[i];
    }
}

/* Blurs a thread's COLUMN_RUN samples of two columns, which start at `j` in the line and at `mine`
 * plus the radius in shared memory. Its intervals also need three from the thread below. */
IMF_FN void blur_and_exchange(float (&c)[COLUMN_RUN + 3][2], float *mine, const gaussian_taps &taps,
                              int j, int length, bool needed)
{
    float own[COLUMN_RUN][2] = {};
    if (needed)
        blur_run<GAUSSIAN_MAX_SHORT_RADIUS>(
            own, shared_columns{mine + taps.radius * GAUSSIAN_SHARED_PITCH}, taps, j, length);
    __syncthreads();
    IMF_UNROLL
    for (int i = 0; i < 3; i++)
        *(float2 *)(mine + i * GAUSSIAN_SHARED_PITCH) = make_float2(own[i][0], own[i][1]);
    __syncthreads();
    IMF_UNROLL
    for (int i = 0; i < COLUMN_RUN + 3; i++) {
        if (i < COLUMN_RUN)
            c[i][0] = own[i][0], c[i][1] = own[i][1];
        else
            shared_columns{mine}.fetch(c[i], i);
    }
}

IMF_TUNED_KERNEL(GAUSSIAN_RESTORE)
{
    float *shared = (float *)tile.scratch;
    share_beyond(taps);
    stage_flat_rows(shared, flat, tile.x0 - area.x, tile.z, tile.y0 - 2 - taps.radius,
                    GAUSSIAN_RESTORE_ROWS + 2 * taps.radius);
    __syncthreads();

    const int row = threadIdx.y * COLUMN_RUN, interval = tile.y0 + row;
    float c[COLUMN_RUN + 3][2];
    blur_and_exchange(c, shared + row * GAUSSIAN_SHARED_PITCH + 2 * threadIdx.x, taps, interval - 2,
                      down.samples, interval - 2 <= tile.y1);

    const int x = tile.x0 + 2 * threadIdx.x, start = gaussian_interval_start(down, interval);
    const int end = imf_min(area.y + area.height, gaussian_interval_start(down, tile.y1));
    if (x >= tile.x1 || start >= end)
        return;
    for (int phase = 0; phase < down.factor; phase++) {
        float weights[4], pairs[COLUMN_RUN][2];
        gaussian_enlarging_weights(weights, down, splines, phase);
        IMF_UNROLL
        for (int i = 0; i < COLUMN_RUN; i++) {
            IMF_UNROLL
            for (int lane = 0; lane < 2; lane++)
                pairs[i][lane] = gaussian_enlarged(weights, c[i][lane], c[i + 1][lane],
                                                   c[i + 2][lane], c[i + 3][lane]);
        }
        store_column_run(pairs, src, dst, x, start + phase, tile.z, down.factor, area.y, end,
                         unsharp);
    }
}
