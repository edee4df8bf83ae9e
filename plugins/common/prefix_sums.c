#include "prefix_sums.h"

#include "common/prefix_sum.h"

imf_buffer alloc_chunk_totals(const imf_job *job, int32_t count)
{
    return imf_alloc_array(job, IMF_U32, chunk_count(count));
}

imf_status read_total(const imf_job *job, imf_buffer chunk_totals, int32_t *total)
{
    uint32_t totals[MOST_CHUNKS], sum = 0;
    const imf_status status = imf_read(job, chunk_totals, totals);
    for (int32_t chunk = 0; status == IMF_OK && chunk < chunk_totals.width; chunk++)
        sum += totals[chunk];
    *total = (int32_t)sum;
    return status;
}

static imf_buffer sum_in_chunks(const imf_job *job, imf_buffer values)
{
    const imf_buffer totals = alloc_chunk_totals(job, values.width);
    imf_launch(job, "sum_within_chunks", imf_over(totals), values, values.width, totals);
    if (totals.width > 1)
        imf_launch(job, "add_earlier_chunks", imf_over(totals), values, values.width, totals);
    return totals;
}

void launch_prefix_sums(const imf_job *job, imf_buffer values)
{
    imf_release(job, sum_in_chunks(job, values));
}

imf_status prefix_sums(const imf_job *job, imf_buffer values, int32_t *total)
{
    return read_total(job, sum_in_chunks(job, values), total);
}
