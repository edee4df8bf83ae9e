#include "two_peaks.h"

/* A thread has two neighbouring bins, of which only one can be a peak. So a round needs just one
 * barrier, which also counts the peaks. */
IMF_TUNED_KERNEL(SMOOTH_HEIGHTS)
{
    constexpr int THREADS = WINDOW_BINS / 2;
    __shared__ double evens[2][THREADS + 1], odds[2][THREADS + 1]; /* with a 0 beyond the ends */
    const smoothing task = tasks[tile.z];
    const int parts = parts_of(task.length);
    if (task.rounds == 0 || tile.x0 >= parts)
        return;

    const part_window window = window_of_part(task.length, tile.x0);
    const int thread = threadIdx.x, bin = 2 * thread;
    const bool has_even = bin < window.length, has_odd = bin + 1 < window.length;
    const bool counts_even = bin >= window.inner && bin < window.inner_end;
    const bool counts_odd = bin + 1 >= window.inner && bin + 1 < window.inner_end;
    const double *from = heights + row_start(rows, task.side, tile.z) + window.first;
    double even = has_even ? from[bin] : 0, odd = has_odd ? from[bin + 1] : 0;
    for (int copy = 0; copy < 2; copy++) {
        evens[copy][thread] = even;
        odds[copy][thread + 1] = odd;
        if (thread == 0)
            evens[copy][THREADS] = odds[copy][0] = 0;
    }
    __syncthreads();

    part_peaks *found = &peaks[(int64_t)tile.z * parts_of(rows.longest) + tile.x0];
    for (int round = 0; round < task.rounds; round++) {
        double next_even = 0, next_odd = 0;
        bool has_peak = false;
        if (has_even) {
            const double before = odds[round % 2][thread], after = evens[round % 2][thread + 1];
            next_even = fused_third(before + even + odd);
            next_odd = has_odd ? fused_third(even + odd + after) : 0;
            evens[(round + 1) % 2][thread] = next_even;
            odds[(round + 1) % 2][thread + 1] = next_odd;
            has_peak = (counts_even & is_peak(before, even, odd)) |
                       (counts_odd & is_peak(even, odd, after));
        }
        const int count = __syncthreads_count(has_peak);
        if (parts == 1 && count == 2)
            break;
        if (parts > 1 && thread == 0)
            found->before[round] = (uint8_t)min(count, 3);
        even = next_even;
        odd = next_odd;
    }

    double *to = heights + row_start(rows, 1 - task.side, tile.z) + window.first;
    if (bin >= window.own && bin < window.own_end)
        to[bin] = even;
    if (bin + 1 >= window.own && bin + 1 < window.own_end)
        to[bin + 1] = odd;
}
