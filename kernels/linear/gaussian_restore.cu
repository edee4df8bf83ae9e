/* The last kernel of a large sigma. A block copies columns of `flat` into shared memory. Each
 * thread blurs a run of two of them, and enlarges the result in its registers. */
#include "gaussian_line_gpu.h"

using restore_columns = shared_columns<GAUSSIAN_RESTORE_PITCH>;

/* Copies `count` rows from `top` on, with zeros for those outside. The block takes 16 rows at a
 * time, and loads them all before it stores any. */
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
            *(float4 *)(shared + (row + 16 * i) * GAUSSIAN_RESTORE_PITCH + column) = fours[i];
    }
}

/* Blurs a thread's COLUMN_RUN samples of two columns, which start at `j` in the line and at `mine`
 * plus the radius in shared memory. Its intervals also need three from the thread below. */
IMF_FN void blur_and_exchange(float (&c)[COLUMN_RUN + 3][2], float *mine, const gaussian_taps &taps,
                              int j, int length, bool needed)
{
    float own[COLUMN_RUN][2] = {};
    if (needed)
        blur_run(own, restore_columns{mine + taps.radius * GAUSSIAN_RESTORE_PITCH}, taps, j,
                 length);
    __syncthreads();
    IMF_UNROLL
    for (int i = 0; i < 3; i++)
        *(float2 *)(mine + i * GAUSSIAN_RESTORE_PITCH) = make_float2(own[i][0], own[i][1]);
    __syncthreads();
    IMF_UNROLL
    for (int i = 0; i < COLUMN_RUN + 3; i++) {
        if (i < COLUMN_RUN)
            c[i][0] = own[i][0], c[i][1] = own[i][1];
        else
            restore_columns{mine}.fetch(c[i], 0, i);
    }
}

IMF_TUNED_KERNEL(GAUSSIAN_RESTORE)
{
    float *shared = (float *)tile.scratch;
    stage_flat_rows(shared, flat, tile.x0 - area.x, tile.z, tile.y0 - 2 - taps.radius,
                    GAUSSIAN_RESTORE_ROWS + 2 * taps.radius);
    __syncthreads();

    const int row = threadIdx.y * COLUMN_RUN, interval = tile.y0 + row;
    float c[COLUMN_RUN + 3][2];
    blur_and_exchange(c, shared + row * GAUSSIAN_RESTORE_PITCH + 2 * threadIdx.x, taps,
                      interval - 2, down.samples, interval - 2 <= tile.y1);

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
