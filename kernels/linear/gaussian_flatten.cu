/* The second kernel of a large sigma. A block copies some rows of `narrow` at a time into shared
 * memory. Each thread walks down a few columns, enlarging a pixel from every row and adding it to
 * the sums of its group. */
#include "gaussian_group_gpu.h"

enum {
    FLATTEN_COLUMNS = GAUSSIAN_FLATTEN_WIDTH / GAUSSIAN_FLATTEN_THREADS, /* for each thread */
    FLATTEN_WARPS = GAUSSIAN_FLATTEN_THREADS / 32,
    STAGED_ROWS = 16,
    /* A tile has at most half as many samples as pixels and 4 more, and aligning adds up to 3. */
    STAGED_FOURS = (GAUSSIAN_FLATTEN_WIDTH / 2 + 4 + 3 + 3) / 4,
};
static_assert(STAGED_FOURS <= 32, "a warp copies a row at once");

struct staged_row {
    float4 samples[STAGED_FOURS];
    float4 weights; /* as in the splines, but w is not 0 in the last row of a group */
};

/* A thread's column, and the sums that it carries down. */
struct flat_column {
    int x;
    int sample; /* the first of the four in a staged row that make its pixel */
    float weights[4];
    group_sums sums;
    float one_group = 0, two_groups = 0;

    __device__ __forceinline__ float enlarged(const staged_row &row) const
    {
        const float *c = (const float *)row.samples + sample;
        return gaussian_enlarged(weights, c[0], c[1], c[2], c[3]);
    }
    /* Returns the sample that the group completes. */
    __device__ __forceinline__ float end_group()
    {
        const float complete = two_groups + sums.third;
        two_groups = one_group + sums.second;
        one_group = sums.first;
        sums = {};
        return complete;
    }
};

/* Copies columns `first` to `last` of the rows from `top` on, or of the nearest that there are. The
 * loads are under way while the block finishes with the rows staged before. */
IMF_FN void stage_samples(staged_row *staged, imf_src_f32 narrow, int first, int last, int top,
                          int z)
{
    const int four = threadIdx.x % 32, row = threadIdx.x / 32;
    const char *from = (const char *)&IMF_AT(narrow, imf_min(first + 4 * four, last & -4), 0, z);
    const uint32_t pitch = narrow.pitch; /* a strip is never wider; this saves instructions */
    float4 fours[STAGED_ROWS / FLATTEN_WARPS];
    IMF_UNROLL
    for (int i = 0; i < STAGED_ROWS / FLATTEN_WARPS; i++) {
        const uint32_t y = imf_clamp(top + row + i * FLATTEN_WARPS, 0, narrow.height - 1);
        fours[i] = *(const float4 *)(from + (uint64_t)y * pitch);
    }
    __syncthreads();
    IMF_UNROLL
    for (int i = 0; i < STAGED_ROWS / FLATTEN_WARPS; i++) {
        if (four < STAGED_FOURS)
            staged[row + i * FLATTEN_WARPS].samples[four] = fours[i];
    }
}

/* For the rows from `done` on, counted from the start of a group. */
IMF_FN void stage_weights(staged_row *staged, const float *splines, int factor, int done)
{
    if (threadIdx.x >= STAGED_ROWS)
        return;
    const int phase = (done + threadIdx.x) % factor;
    float4 weights = __ldg((const float4 *)splines + phase);
    weights.w = phase == factor - 1;
    staged[threadIdx.x].weights = weights;
}

/* A thread's way down its columns. */
struct flat_walk {
    flat_column columns[FLATTEN_COLUMNS];
    char *out; /* the row that the next group completes, at the image's column 0 */
    int64_t pitch;
    int made = -2; /* the first two groups complete no sample */

    /* Adds pixel_of(column, i) for each of `count` staged rows. */
    template <int UNROLLED, class function>
    __device__ __forceinline__ void add_rows(const staged_row *staged, int count, function pixel_of)
    {
#pragma unroll UNROLLED
        for (int i = 0; i < count; i++) {
            const float4 weights = staged[i].weights;
            for (flat_column &column : columns)
                column.sums.add(pixel_of(column, i), weights);
            if (weights.w == 0)
                continue;
            for (flat_column &column : columns) {
                const float sample = column.end_group();
                if (made >= 0)
                    ((float *)out)[column.x] = sample;
            }
            made++;
            out += pitch;
        }
    }
};

IMF_TUNED_KERNEL(GAUSSIAN_FLATTEN)
{
    __shared__ staged_row staged[STAGED_ROWS];
    const int first = (gaussian_interval_of(across, tile.x0) - 2 - held.x) & -4;
    const int last = gaussian_interval_of(across, tile.x1 - 1) + 1 - held.x;
    const int start = tile.y0 * run, top = gaussian_group_start(down, start);
    flat_walk walk = {{}, (char *)&IMF_AT(flat, -left, start - 2, tile.z), flat.pitch};
    IMF_UNROLL
    for (int i = 0; i < FLATTEN_COLUMNS; i++) {
        /* Threads past the tile's end do its last column again. */
        const int x = imf_min(tile.x0 + threadIdx.x + i * GAUSSIAN_FLATTEN_THREADS, tile.x1 - 1);
        const int interval = gaussian_interval_of(across, x);
        walk.columns[i] = {x, interval - 2 - held.x - first};
        gaussian_enlarging_weights(walk.columns[i].weights, across, splines_across,
                                   x - gaussian_interval_start(across, interval));
    }

    const int rows = (imf_min(run, down.samples - start) + 2) * down.factor;
    for (int done = 0; done < rows; done += STAGED_ROWS) {
        stage_samples(staged, narrow, first, last, top + done - held.y, tile.z);
        stage_weights(staged, splines_down, down.factor, done);
        __syncthreads();
        const auto enlarged = [&](const flat_column &column, int i) {
            return column.enlarged(staged[i]);
        };
        const auto held_or_not = [&](const flat_column &column, int i) {
            const int y = imf_clamp(top + done + i, 0, src.height - 1);
            return y >= held.y && y < held.y + held.height ? enlarged(column, i)
                                                           : imf_get(src, column.x, y, tile.z);
        };
        if (held.height == src.height)
            walk.add_rows<4>(staged, imf_min(STAGED_ROWS, rows - done), enlarged);
        else
            walk.add_rows<1>(staged, imf_min(STAGED_ROWS, rows - done), held_or_not);
    }
}
