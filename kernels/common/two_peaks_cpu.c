#include "two_peaks.h"

/* Counts in pieces that vectorise, and stops once there are more than 2. */
IMF_FN int count_peaks(const double *heights, int first, int end)
{
    enum { PIECE = 128 };
    int64_t count = 0;
    for (; first < end && count <= 2; first += PIECE) {
        const int length = imf_min(end - first, PIECE);
        const double *piece = heights + first;
        for (int i = 0; i < length; i++)
            count += is_peak(piece[i - 1], piece[i], piece[i + 1]) ? 1 : 0;
    }
    return (int)count;
}

IMF_FN void smooth_once(double *restrict to, const double *restrict from, int length, bool has_fma)
{
    for (int i = 0; i < length; i++) {
        const double sum = from[i - 1] + from[i] + from[i + 1];
        to[i] = has_fma ? fused_third(sum) : sum / 3;
    }
}

/* `from` and `to` are the histogram's two sides. */
IMF_FN void smooth_part(smoothing task, int part, const double *from, double *to, part_peaks *found,
                        bool has_fma)
{
    enum { MARGIN = 8 }; /* for a 0 beyond each end, and alignment */
    __attribute__((aligned(64))) double copies[2][WINDOW_BINS + 2 * MARGIN];
    const part_window window = window_of_part(task.length, part);
    double *now = copies[0] + MARGIN, *next = copies[1] + MARGIN;
    now[-1] = next[-1] = now[window.length] = next[window.length] = 0;
    memcpy(now, from + window.first, window.length * sizeof *now);
    for (int round = 0; round < task.rounds; round++) {
        const int count = count_peaks(now, window.inner, window.inner_end);
        if (parts_of(task.length) > 1)
            found->before[round] = (uint8_t)count;
        else if (count == 2)
            break;
        smooth_once(next, now, window.length, has_fma);
        double *const last = now;
        now = next;
        next = last;
    }
    memcpy(to + window.first + window.own, now + window.own,
           (window.own_end - window.own) * sizeof *now);
}

IMF_TUNED_KERNEL(SMOOTH_HEIGHTS)
{
    const smoothing task = tasks[tile.z];
    const int end = task.rounds > 0 ? imf_min(tile.x1, parts_of(task.length)) : 0;
    for (int part = tile.x0; part < end; part++)
        smooth_part(task, part, heights + row_start(rows, task.side, tile.z),
                    heights + row_start(rows, 1 - task.side, tile.z),
                    &peaks[(int64_t)tile.z * parts_of(rows.longest) + part], avx2);
}
