/* Flattens and floods a terrain whose summits have been raised. */
#include "terrain.h"

imf_status flatten_terrain(const imf_job *job, const terrain *land, level_scale levels)
{
    basin_list merged;
    imf_status status = merge_basins(job, land, land->values, IMF_INFINITY, &merged);
    if (status != IMF_OK)
        return status;

    status = imf_launch(job, "flatten_peaks", over_items(land->area), land->pixels, land->values,
                        merged.records, job->in->width, levels, land->words);
    imf_release(job, merged.records);
    return status;
}

/* The lists that a flood fills, each with room for the terrain's pixels. */
typedef struct flood_lists {
    imf_buffer sorted, queues;
} flood_lists;

typedef struct host_flood {
    const imf_job *job;
    const uint32_t *starts;
    flood_object all;
} host_flood;

static void flood_one(void *context, int64_t index, int32_t thread)
{
    (void)thread;
    const host_flood *host = context;
    const uint32_t start = host->starts[index];
    flood_object object = host->all;
    object.area = (int32_t)(host->starts[index + 1] - start);
    object.pixels += start;
    object.sorted += start;
    object.queue += start;
    object.is_shared = false; /* as a constant, which drops the atomics */
    flood_counters counters;
    if (!imf_cancelled(host->job))
        flood(object, &counters, NO_PASS_LIMIT);
}

static imf_status flood_on_host(const imf_job *job, const terrain *land, flood_lists lists)
{
    host_flood host = {
        .job = job,
        .starts = host_view(job, land->starts),
        .all = {.cells = host_view(job, land->words),
                .width = job->in->width,
                .pixels = host_view(job, land->by_object),
                .sorted = host_view(job, lists.sorted),
                .queue = host_view(job, lists.queues)},
    };
    if (!host.starts || !host.all.cells || !host.all.pixels || !host.all.sorted || !host.all.queue)
        return IMF_ERR_MEMORY;
    const imf_status status = imf_parallel(job, land->object_count, flood_one, &host);
    if (imf_cancelled(job))
        return IMF_ERR_CANCELLED;
    if (status != IMF_OK || job->device == IMF_DEVICE_CPU)
        return status;
    return imf_write(job, land->words, host.all.cells);
}

/* A pass costs a GPU microseconds however few pixels it sets, and a long thin object takes several
 * for each pixel. After this many, the host would have flooded the whole image. */
static int64_t most_passes_for_a_gpu(const imf_job *job)
{
    enum { HOST_PIXELS_PER_PASS = 128, SPARE_PASSES = 1 << 14 };
    return framed_area(job) / HOST_PIXELS_PER_PASS + SPARE_PASSES;
}

static imf_status flood_on_gpu(const imf_job *job, const terrain *land, flood_lists lists)
{
    static const char *const kernels[] = {"flood_small_objects", "flood_large_objects"};
    const int kernel_count = land->largest_area > SMALL_OBJECT_AREA ? 2 : 1;
    const imf_buffer flag = alloc_zeroed(job, IMF_U32, 1);
    for (int i = 0; i < kernel_count; i++)
        imf_launch(job, kernels[i], over_items(land->object_count), land->words, job->in->width,
                   land->starts, land->by_object, lists.sorted, lists.queues,
                   most_passes_for_a_gpu(job), flag);
    uint32_t gave_up;
    const imf_status status = imf_read(job, flag, &gave_up);
    if (status != IMF_OK || !gave_up)
        return status;
    return flood_on_host(job, land, lists);
}

imf_status flood_terrain(const imf_job *job, const terrain *land)
{
    imf_status status = job_status(job);
    if (status != IMF_OK)
        return status;

    const flood_lists lists = {imf_alloc_array(job, IMF_I32, land->area),
                               imf_alloc_array(job, IMF_I32, land->area)};
    if (suits_wide_flood(job, land)) {
        if (!flood_wide(job, land, lists.sorted, lists.queues))
            status = flood_on_host(job, land, lists);
    } else if (job->device == IMF_DEVICE_CUDA) {
        status = flood_on_gpu(job, land, lists);
    } else {
        status = flood_on_host(job, land, lists);
    }
    imf_release(job, lists.sorted);
    imf_release(job, lists.queues);
    return status;
}
