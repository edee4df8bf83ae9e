#include "near_labels.h"

IMF_FOLD_KERNEL(find_near_rows, IMF_TOTALS((float, least)), (float, zero), (imf_dst_f32, keys))
{
    IMF_AT_START {
        totals->least = NO_KEY;
    }
    IMF_FOR_NEIGHBOURS {
        const float key = (float)(dy * dy * KEY_PER_SQUARE + dy + SHORT_REACH);
        totals->least = imf_minf(totals->least, imf_near(window, 0, dy) == zero ? NO_KEY : key);
    }
    IMF_AT_END {
        IMF_AT(keys, x, y, z) = totals->least;
    }
}

IMF_FOLD_KERNEL(find_near_columns, IMF_TOTALS((float, least)), (imf_dst_f32, keys))
{
    IMF_AT_START {
        totals->least = NO_KEY;
    }
    IMF_FOR_NEIGHBOURS {
        const float step = (float)(dx * dx * KEY_PER_SQUARE + (dx + SHORT_REACH) * KEY_OFFSETS);
        totals->least = imf_minf(totals->least, imf_near(window, dx, 0) + step);
    }
    IMF_AT_END {
        IMF_AT(keys, x, y, z) = totals->least;
    }
}

/* A pixel whose squared distance is from `least` to below `too_far` takes its source's label. */
IMF_POINT_KERNEL(copy_near_labels, (imf_src, labels), (imf_src_f32, keys), (uint32_t, least),
                 (uint32_t, too_far), (float, zero), (imf_dst, dst))
{
    const uint32_t key = (uint32_t)(int)IMF_AT(keys, x, y, z), square = key / KEY_PER_SQUARE;
    const int column = x + (int)(key / KEY_OFFSETS % KEY_OFFSETS) - SHORT_REACH;
    const int row = y + (int)(key % KEY_OFFSETS) - SHORT_REACH;
    if (square >= least && square < too_far)
        imf_put_raw(dst, x, y, z, imf_get_raw(labels, column, row, z));
    else
        imf_put(dst, x, y, z, zero);
}
