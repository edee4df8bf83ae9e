#include "terrain.h"

#include "binary/basins.h"

/* Few terrains merge in fewer rounds, and an idle round costs a GPU less than a wait does. */
enum { GPU_ROUNDS_BEFORE_WAIT = 3 };

/* `places` is scratch space, with a word for each run. */
static imf_buffer list_by_object(const imf_job *job, const terrain *land, const object_runs *found,
                                 imf_buffer places)
{
    const imf_extent each_run = over_items(found->run_count);
    const imf_buffer next = imf_alloc_array(job, IMF_U32, land->object_count + 1);
    const imf_buffer list = imf_alloc_array(job, IMF_I32, land->area);
    imf_copy(job, next, land->starts);
    imf_launch(job, "place_runs", each_run, found->runs, next, places);
    imf_launch(job, "list_pixels", over_lanes(job, found), found->runs, places, job->in->width,
               list);
    imf_release(job, next);
    return list;
}

imf_status list_terrain_of(const imf_job *job, const object_runs *found, terrain *land)
{
    land->area = 0;
    if (found->object_count == 0)
        return job_status(job);

    const imf_extent each_run = over_items(found->run_count);
    const imf_buffer largest = alloc_zeroed(job, IMF_U32, 1);
    const imf_buffer places = imf_alloc_array(job, IMF_U32, found->run_count);
    land->object_count = found->object_count;
    land->starts = alloc_zeroed(job, IMF_U32, found->object_count + 1);
    imf_launch(job, "sum_areas", each_run, found->runs, places, land->starts, largest);
    launch_prefix_sums(job, places);
    prefix_sums(job, land->starts, &land->area);
    imf_read(job, largest, &land->largest_area);

    land->pixels = imf_alloc_array(job, IMF_I32, land->area + PREFETCH_DISTANCE);
    imf_fill(job, imf_crop(land->pixels, (imf_rect){land->area, 0, PREFETCH_DISTANCE, 1}), 0);
    imf_launch(job, "list_pixels", over_lanes(job, found), found->runs, places, job->in->width,
               land->pixels);
    land->by_object =
        land->object_count == 1 ? land->pixels : list_by_object(job, land, found, places);
    imf_release(job, places);
    imf_release(job, found->runs);
    land->flags = imf_alloc_array(job, IMF_U8, land->area);
    land->words = alloc_zeroed(job, IMF_U32, framed_area(job));
    return job_status(job);
}

imf_status list_terrain(const imf_job *job, imf_buffer mask, terrain *land)
{
    object_runs found;
    const imf_buffer bits = pack_foreground(job, mask, whole_image(job));
    find_objects(job, bits, CONNECT_SIDES_AND_CORNERS, &found);
    return list_terrain_of(job, &found, land);
}

void release_terrain(const imf_job *job, const terrain *land)
{
    imf_release(job, land->starts);
    imf_release(job, land->pixels);
    imf_release(job, land->flags);
    if (land->object_count > 1)
        imf_release(job, land->by_object);
    imf_release(job, land->words);
}

imf_buffer alloc_heights(const imf_job *job)
{
    const imf_buffer heights = imf_alloc_array(job, IMF_F32, framed_area(job));
    imf_fill(job, heights, 0xff);
    return heights;
}

sample_range find_height_range(const imf_job *job, imf_buffer heights, imf_rect area)
{
    uint32_t keys[2] = {0, 0};
    const imf_buffer on_device = alloc_zeroed(job, IMF_U32, 2);
    const imf_extent strips = imf_over_size(area.width, divide_up(area.height, RANGE_ROWS), 1);
    imf_launch(job, "find_height_range", strips, heights, job->in->width, area, on_device);
    imf_read(job, on_device, keys);
    return (sample_range){extremes_low(keys), extremes_high(keys)};
}

static imf_status find_basins(const imf_job *job, const terrain *land, imf_buffer heights,
                              float tolerance, basin_list *found)
{
    const imf_extent each_pixel = over_items(land->area);
    const imf_buffer count = alloc_zeroed(job, IMF_U32, 1);
    imf_launch(job, "link_uphill", each_pixel, land->pixels, heights, job->in->width, tolerance,
               land->words, land->flags, count);
    const imf_status status = imf_read(job, count, &found->count);
    if (status != IMF_OK)
        return status;

    found->count += STEEP_BASIN;
    found->records = alloc_records(job, basin, found->count + 1);
    imf_launch(job, "start_clusters", over_items(found->count + 1), found->records);
    return imf_launch(job, "name_basins", each_pixel, land->pixels, land->flags, heights,
                      land->words, found->records);
}

imf_status merge_basins(const imf_job *job, const terrain *land, imf_buffer heights,
                        float tolerance, basin_list *found)
{
    imf_status status = find_basins(job, land, heights, tolerance, found);
    if (status != IMF_OK)
        return status;

    const imf_extent each_basin = over_basins(found->count);
    const imf_buffer last_merge = alloc_zeroed(job, IMF_U32, 1);
    const uint32_t first_read = job->device == IMF_DEVICE_CPU ? 1 : GPU_ROUNDS_BEFORE_WAIT;
    uint32_t round = 0, last = 0;
    while (status == IMF_OK && last == round) {
        round++;
        imf_launch(job, "find_exits", over_items(land->area), land->pixels, heights, job->in->width,
                   tolerance, land->words, found->records, land->flags);
        imf_launch(job, "merge_clusters", each_basin, found->records, tolerance, round, last_merge);
        imf_launch(job, "rename_clusters", each_basin, found->records);
        if (round < first_read)
            last = round;
        else
            status = imf_read(job, last_merge, &last);
    }
    return status;
}
