/* Smooths histograms until each has two peaks. That takes up to thousands of rounds, in which every
 * bin becomes the mean of itself and its neighbours, rounded as in ImageJ.
 *
 * A histogram that fits in a window is smoothed by one tile, which stops at two peaks. A longer one
 * is cut into parts, whose windows overlap by a bin for each round of a launch. Each part records
 * its peaks in each round, and the host adds them up. */
#ifndef KERNELS_COMMON_TWO_PEAKS_H
#define KERNELS_COMMON_TWO_PEAKS_H

#include <imgfilter/kernel.h>

enum { WINDOW_BINS = 2048, PART_ROUNDS = 256, PART_BINS = WINDOW_BINS - 2 * PART_ROUNDS };

typedef struct smoothing {
    int32_t length; /* in bins */
    int32_t rounds; /* of the next launch */
    int32_t side;   /* which of two copies has the heights; a launch writes the other */
} smoothing;

/* How the heights are laid out: by side, then by histogram. */
typedef struct height_rows {
    int32_t count, longest;
} height_rows;

/* How many peaks a part has before each round. More than 2 may be any such number. */
typedef struct part_peaks {
    uint8_t before[PART_ROUNDS];
} part_peaks;

/* Over the parts of the longest histogram, with a layer for each histogram. `peaks` has that many
 * for each. */
#define SMOOTH_HEIGHTS                                                                             \
    smooth_heights, IMF_BLOCK(WINDOW_BINS / 2, 1), IMF_TILE(1, 1), (const smoothing *, tasks),     \
        (height_rows, rows), (double *, heights), (part_peaks *, peaks)

/* What find_turns leaves, in memory that starts as zeros. */
typedef struct histogram_turns {
    uint32_t peaks, sum_of_places;
    uint32_t first_valley_inverted; /* 0 if there is none */
} histogram_turns;

IMF_FN int parts_of(int length)
{
    return length <= WINDOW_BINS ? 1 : (length - 1) / PART_BINS + 1;
}

IMF_FN int64_t row_start(height_rows rows, int side, int histogram)
{
    return ((int64_t)side * rows.count + histogram) * rows.longest;
}

/* A part's own bins, and those of them that may be peaks, count from the window's first. */
typedef struct part_window {
    int first, length;
    int own, own_end;
    int inner, inner_end;
} part_window;

IMF_FN part_window window_of_part(int length, int part)
{
    const int own = part * PART_BINS;
    const int own_end = parts_of(length) == 1 ? length : imf_min(own + PART_BINS, length);
    const int first = imf_max(own - PART_ROUNDS, 0), end = imf_min(own_end + PART_ROUNDS, length);
    const part_window window = {first,
                                end - first,
                                own - first,
                                own_end - first,
                                imf_max(own, 1) - first,
                                imf_min(own_end, length - 1) - first};
    return window;
}

IMF_FN bool is_peak(double before, double height, double after)
{
    return (height > before) & (height > after);
}

/* Equals sum / 3, and needs no divider. The remainder is exact, and a third of a double is never
 * near a tie. */
IMF_FN double fused_third(double sum)
{
    const double estimate = sum * (1.0 / 3);
    return fma(fma(-3.0, estimate, sum), 1.0 / 3, estimate);
}

#endif
