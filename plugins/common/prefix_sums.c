#include "prefix_sums.h"

#include "arrays.h"

#include "common/prefix_sum.h"
#include "common/rounding.h"

imf_buffer launch_prefix_sums(const imf_job *job, imf_buffer values, int32_t count)
{
    const int32_t chunks = divide_up(count, PREFIX_SUM_CHUNK);
    const imf_buffer totals = imf_alloc_array(job, IMF_U32, chunks);
    imf_launch(job, "sum_within_chunks", over_items(count), values, totals);
    if (chunks == 1)
        return totals;
    const imf_buffer total = launch_prefix_sums(job, totals, chunks);
    imf_launch(job, "add_earlier_chunks", over_items(count), values, totals);
    return total;
}

imf_status prefix_sums(const imf_job *job, imf_buffer values, int32_t *total)
{
    return imf_read(job, launch_prefix_sums(job, values, values.width), total);
}
