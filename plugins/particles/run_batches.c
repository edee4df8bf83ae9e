#include "run_batches.h"

#include "common/rounding.h"

enum { CPU_RUNS_IN_BATCH = 64, GPU_RUNS_IN_BATCH = 4 };

int runs_in_batch(const imf_job *job)
{
    return job->device == IMF_DEVICE_CPU ? CPU_RUNS_IN_BATCH : GPU_RUNS_IN_BATCH;
}

imf_extent over_batches(const imf_job *job, const object_runs *objects)
{
    return over_items(divide_up(objects->run_count, runs_in_batch(job)));
}

int copies_of_records(const object_runs *objects)
{
    enum { FEWEST_RUNS = 1 << 19, MOST_RECORDS = 1 << 19, MOST_COPIES = 64 };
    if (objects->run_count < FEWEST_RUNS)
        return 1;
    return imf_clamp(MOST_RECORDS / objects->object_count, 1, MOST_COPIES);
}

imf_buffer merge_copies(const imf_job *job, const char *kernel, imf_buffer records,
                        object_range range, int copies)
{
    const int32_t count = (int32_t)range.count;
    if (copies > 1)
        imf_launch(job, kernel, imf_over_size(count, copies - 1, 1), count, records);
    records.width /= copies;
    return records;
}
