/* A variance takes two folds: of the samples, and of their squares. Floats are left to
 * float_moments_cpu.c. */
#include "moments.h"
#include "sums_cpu.h"

IMF_FN void moments_segment(imf_src src, imf_dst dst, disc window, row_segment segment,
                            bool variance)
{
    double sums[FOLD_SEGMENT], squares[FOLD_SEGMENT];
    sum_segment(sums, src, window, segment, false);
    if (!variance) {
        IMF_INDEPENDENT
        for (int i = 0; i < segment.count; i++)
            imf_put_raw(dst, segment.x + i, segment.y, segment.z,
                        rounded_mean(sums[i], 1.0 / window.count));
        return;
    }
    sum_segment(squares, src, window, segment, true);
    IMF_INDEPENDENT
    for (int i = 0; i < segment.count; i++)
        imf_put(dst, segment.x + i, segment.y, segment.z, variance_of(sums[i], squares[i], window));
}

IMF_FN void moments_tile(imf_tile tile, imf_src src, imf_dst dst, disc window, bool variance)
{
    if (src.type == IMF_F32)
        return;
    for (int x = tile.x0, count; x < tile.x1; x += count) {
        count = imf_min(FOLD_SEGMENT, tile.x1 - x);
        for (int y = tile.y0; y < tile.y1; y++)
            moments_segment(src, dst, window, (row_segment){x, y, tile.z, count}, variance);
    }
}

IMF_TUNED_KERNEL(DISC_MEAN)
{
    moments_tile(tile, src, dst, window, false);
}

IMF_TUNED_KERNEL(DISC_VARIANCE)
{
    moments_tile(tile, src, dst, window, true);
}

IMF_GPU_ONLY_KERNEL(SLID_MOMENT(slid_mean));
IMF_GPU_ONLY_KERNEL(SLID_MOMENT(slid_variance));
