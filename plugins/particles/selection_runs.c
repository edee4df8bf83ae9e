#include "selection_runs.h"

#include "common/runs.h"

/* However small the image, ROIs are taken together up to this many pixels. */
enum { MIN_PIXELS_AT_ONCE = 1 << 22 };

/* Returns the number of runs, and writes them unless `runs` is NULL. */
static int32_t scan_mask(imf_rect bounds, const uint8_t *mask, uint32_t object, pixel_run *runs)
{
    int32_t count = 0;
    for (int y = 0; y < bounds.height; y++) {
        const uint8_t *row = mask ? mask + (size_t)y * bounds.width : NULL;
        for (int x = 0; x < bounds.width; x++) {
            if (row && !row[x])
                continue;
            const int first = x;
            const uint8_t *gap = row ? memchr(row + x, 0, (size_t)(bounds.width - x)) : NULL;
            x = gap ? (int)(gap - row) : bounds.width;
            if (runs)
                runs[count] = (pixel_run){bounds.x + first, bounds.x + x, bounds.y + y, object};
            count++;
        }
    }
    return count;
}

imf_status list_selection_runs(const imf_job *job, object_runs *found)
{
    if (job->selection_mask.data) {
        find_runs(job, pack_foreground(job, job->selection_mask, job->selection), found);
        found->object_count = 1;
        if (found->run_count > 0)
            imf_launch(job, "merge_objects", over_items(found->run_count), found->runs);
        return job_status(job);
    }
    pixel_run *runs = imf_memory(job, sizeof *runs * job->selection.height);
    if (!runs)
        return IMF_ERR_MEMORY;
    *found =
        (object_runs){.run_count = scan_mask(job->selection, NULL, 0, runs), .object_count = 1};
    found->runs = upload_records(job, runs, found->run_count);
    return job_status(job);
}

imf_status list_roi_runs(const imf_job *job, const imf_roi *const *rois, int32_t count,
                         object_runs *found)
{
    *found = (object_runs){0};
    int64_t room = imf_max(job->in->width * job->in->height, MIN_PIXELS_AT_ONCE);
    for (; found->object_count < count; found->object_count++) {
        const imf_roi *roi = rois[found->object_count];
        room -= (int64_t)roi->bounds.width * roi->bounds.height;
        if (room < 0)
            break;
        found->run_count += scan_mask(roi->bounds, roi->mask, 0, NULL);
    }
    if (found->run_count == 0)
        return IMF_OK;

    pixel_run *runs = imf_memory(job, sizeof *runs * found->run_count);
    if (!runs)
        return IMF_ERR_MEMORY;
    for (int32_t i = 0, listed = 0; i < found->object_count; i++)
        listed += scan_mask(rois[i]->bounds, rois[i]->mask, (uint32_t)i, runs + listed);
    found->runs = upload_records(job, runs, found->run_count);
    return job_status(job);
}

imf_status limit_runs(const imf_job *job, const object_runs *objects, imf_buffer samples,
                      float lower, float upper, object_runs *limited)
{
    *limited = (object_runs){.object_count = objects->object_count};
    if (objects->run_count == 0)
        return IMF_OK;
    const imf_extent each_run = over_items(objects->run_count);
    const imf_buffer earlier = imf_alloc_array(job, IMF_U32, objects->run_count);
    imf_launch(job, "count_limited_runs", each_run, objects->runs, samples, lower, upper, earlier);
    prefix_sums(job, earlier, &limited->run_count);
    if (limited->run_count > 0) {
        limited->runs = alloc_records(job, pixel_run, limited->run_count);
        imf_launch(job, "list_limited_runs", each_run, objects->runs, samples, lower, upper,
                   earlier, limited->runs);
    }
    imf_release(job, earlier);
    return job_status(job);
}
