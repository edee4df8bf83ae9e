#include "sum_rows.h"

/* Over one item for each plane, whose `height` rows are added in order. */
IMF_KERNEL(add_row_sums, (const sample_sums *, rows), (int, height), (sample_sums *, planes))
{
    sample_sums sums = no_samples();
    for (int row = 0; row < height; row++)
        sums = add_sums(sums, rows[(int64_t)x * height + row]);
    planes[x] = sums;
}
