/* The sums of the integer samples under a disc, and of their squares, as a warp slides it along a
 * row. A step to the right takes in a sample of each of the disc's rows, and leaves one out. */
#ifndef KERNELS_RANK_SLID_SUMS_GPU_H
#define KERNELS_RANK_SLID_SUMS_GPU_H

#include "common/warp.h"
#include "moments.h"
#include "row_spans_gpu.h"

/* A lane has every 32nd of a run's steps. */
enum { LANE_SUMS = 8, RUN_SUMS = LANE_SUMS * WARP_SIZE };

/* The rows that the disc covers as it slides along row y. */
struct disc_track {
    imf_src src;
    int reach, y, z;

    /* At column `base` + `x`. Samples of one base with constants for x share an address. */
    __device__ int sample(int base, int x, int down) const
    {
        imf_src from = src;
        from.data = (const char *)src.data + (int64_t)base * imf_type_size(src.type);
        return imf_get_raw(from, x, row_inside(src, y - reach + down), z);
    }
};

/* Adds to each lane's `v` those of the lanes before it and `carry`, which takes in them all. */
IMF_FN int64_t add_earlier(int64_t v, int64_t &carry)
{
    for (int step = 1; step < WARP_SIZE; step *= 2) {
        const int64_t earlier = __shfl_up_sync(~0u, v, step);
        v += LANE >= step ? earlier : 0;
    }
    v += carry;
    carry = __shfl_sync(~0u, v, WARP_SIZE - 1);
    return v;
}

IMF_FN window_sums sum_whole_disc(disc_track track, int x)
{
    window_sums own = {}, all = {};
    for (int down = 0; down <= 2 * track.reach; down++) {
        const int span = row_spans[down];
        for (int first = LANE - span; first <= span; first += RUN_SUMS) {
            IMF_UNROLL
            for (int i = 0; i < LANE_SUMS; i++) {
                const int dx = first + i * WARP_SIZE, column = column_inside(track.src, x + dx);
                const uint32_t v = dx <= span ? track.sample(0, column, down) : 0;
                own = {own.sum + v, own.squares + v * v};
            }
        }
    }
    add_earlier(own.sum, all.sum);
    add_earlier(own.squares, all.squares);
    return all;
}

/* For this lane's steps, of which the first is to x. With INSIDE, no window passes the image's left
 * or right side. */
template <bool INSIDE>
IMF_FN void find_sum_changes(int *sums, int64_t *squares, disc_track track, int x)
{
#pragma unroll 2
    for (int down = 0; down <= 2 * track.reach; down++) {
        const auto sample = [&](int first, int i) {
            return INSIDE ? track.sample(first, i * WARP_SIZE, down)
                          : track.sample(0, column_inside(track.src, first + i * WARP_SIZE), down);
        };
        const int span = row_spans[down];
        IMF_UNROLL
        for (int i = 0; i < LANE_SUMS; i++) {
            const int came = sample(x + span, i), went = sample(x - span - 1, i);
            sums[i] += came - went;
            squares[i] += (int64_t)(came - went) * (came + went);
        }
    }
}

/* Calls put(x, sums) for each x from `left` to before `right`. */
template <class function>
IMF_FN void slide_sums(disc_track track, int left, int right, function put)
{
    window_sums total = sum_whole_disc(track, left - 1);
    for (int x = left, count; x < right; x += count) {
        count = min(right - x, RUN_SUMS);
        int sums[LANE_SUMS] = {};
        int64_t squares[LANE_SUMS] = {};
        if (x > track.reach && x <= track.src.width - RUN_SUMS - track.reach)
            find_sum_changes<true>(sums, squares, track, x + LANE);
        else
            find_sum_changes<false>(sums, squares, track, x + LANE);
        IMF_UNROLL
        for (int i = 0; i < LANE_SUMS; i++) {
            const window_sums own = {add_earlier(sums[i], total.sum),
                                     add_earlier(squares[i], total.squares)};
            if (i * WARP_SIZE + LANE < count)
                put(x + i * WARP_SIZE + LANE, own);
        }
    }
}

#endif
