/* The peaks and the first valley of smoothed histograms. */
#include "two_peaks.h"

/* Over the bins of the longest histogram, with a layer for each. */
IMF_KERNEL(find_turns, (const smoothing *, tasks), (height_rows, rows), (const double *, heights),
           (histogram_turns *, turns))
{
    if (x == 0 || x >= tasks[z].length - 1)
        return;
    const double *at = heights + row_start(rows, tasks[z].side, z) + x;
    if (is_peak(at[-1], at[0], at[1])) {
        imf_atomic_add(&turns[z].peaks, 1);
        imf_atomic_add(&turns[z].sum_of_places, x);
    }
    if (at[0] < at[-1] && at[0] <= at[1])
        imf_atomic_max(&turns[z].first_valley_inverted, ~(uint32_t)x);
}
