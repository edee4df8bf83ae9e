#include "terrain.h"

#include "binary/basins.h"

/* Few terrains merge in fewer rounds, and an idle round costs a GPU less than a wait does. */
enum { GPU_ROUNDS_BEFORE_WAIT = 3 };

/* In a large basin with no steep pixels, following each pixel's links to their end would be a long
 * wait for memory. A few launches that take all pixels a short way are quicker. */
enum { LARGE_BASIN_AREA = 1 << 10, SHORTENINGS = 3 };

static void alloc_terrain(const imf_job *job, int32_t listed, int32_t rows, terrain *land)
{
    land->each_pixel = imf_over_size(listed, rows, 1);
    land->pixels = imf_alloc_array(job, IMF_I32, listed + PREFETCH_DISTANCE);
    imf_fill(job, imf_crop(land->pixels, (imf_rect){listed, 0, PREFETCH_DISTANCE, 1}), 0);
    land->basin_of = alloc_zeroed(job, IMF_U32, framed_area(job));
}

static imf_status list_rows(const imf_job *job, terrain *land)
{
    const int32_t width = job->in->width;
    alloc_terrain(job, width, job->in->height, land);
    return imf_launch(job, "list_first_row", over_items(width), width, land->pixels);
}

imf_status cover_image(const imf_job *job, terrain *land)
{
    land->area = job->in->width * job->in->height;
    return list_rows(job, land);
}

imf_status list_terrain(const imf_job *job, const object_runs *found, terrain *land)
{
    const imf_buffer places = imf_alloc_array(job, IMF_U32, found->run_count);
    imf_launch(job, "measure_run_lengths", over_items(found->run_count), found->runs, places);
    prefix_sums(job, places, &land->area);
    if (land->area > job->in->width * job->in->height / 2) {
        list_rows(job, land);
    } else {
        alloc_terrain(job, land->area, 1, land);
        imf_launch(job, "list_pixels", over_lanes(job, found), found->runs, places, job->in->width,
                   land->pixels);
    }
    imf_release(job, places);
    imf_release(job, found->runs);
    return job_status(job);
}

void release_terrain(const imf_job *job, const terrain *land)
{
    imf_release(job, land->pixels);
    imf_release(job, land->basin_of);
}

imf_status list_objects(const imf_job *job, const terrain *land, terrain_objects *objects)
{
    object_runs found;
    const imf_buffer mask = alloc_mask(job);
    imf_launch(job, "mask_terrain", imf_over(mask), land->values, mask);
    find_objects(job, pack_foreground(job, mask, whole_image(job)), CONNECT_SIDES_AND_CORNERS,
                 &found);
    imf_release(job, mask);

    const imf_extent each_run = over_items(found.run_count);
    objects->count = found.object_count;
    objects->starts = alloc_zeroed(job, IMF_U32, objects->count + 1);
    imf_launch(job, "sum_areas", each_run, found.runs, objects->starts);
    prefix_sums(job, objects->starts, &objects->area);

    const imf_buffer next = imf_alloc_array(job, IMF_U32, objects->count + 1);
    const imf_buffer places = imf_alloc_array(job, IMF_U32, found.run_count);
    objects->pixels = imf_alloc_array(job, IMF_I32, objects->area);
    imf_copy(job, next, objects->starts);
    imf_launch(job, "place_runs", each_run, found.runs, next, places);
    imf_launch(job, "list_pixels", over_lanes(job, &found), found.runs, places, job->in->width,
               objects->pixels);
    imf_release(job, next);
    imf_release(job, places);
    imf_release(job, found.runs);
    return job_status(job);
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
                              float tolerance, imf_buffer flags, basin_list *found)
{
    const imf_buffer count = alloc_zeroed(job, IMF_U32, 1);
    imf_launch(job, "link_uphill", land->each_pixel, land->pixels, heights, job->in->width,
               tolerance, land->basin_of, flags, count);
    const imf_status status = imf_read(job, count, &found->count);
    if (status != IMF_OK)
        return status;

    const bool has_long_slopes =
        tolerance == IMF_INFINITY && found->count < land->area / LARGE_BASIN_AREA;
    for (int i = 0; has_long_slopes && i < SHORTENINGS; i++)
        imf_launch(job, "shorten_links", land->each_pixel, land->pixels, job->in->width,
                   land->basin_of);
    found->count += STEEP_BASIN;
    found->records = alloc_records(job, basin, found->count + 1);
    imf_launch(job, "start_clusters", over_items(found->count + 1), found->records);
    return imf_launch(job, "name_basins", land->each_pixel, land->pixels, flags, heights,
                      job->in->width, land->basin_of, found->records);
}

imf_status merge_basins(const imf_job *job, const terrain *land, imf_buffer heights,
                        float tolerance, basin_list *found)
{
    const imf_rect items = land->each_pixel.area;
    const imf_buffer flags = imf_alloc_array(job, IMF_U8, items.width * items.height);
    imf_status status = find_basins(job, land, heights, tolerance, flags, found);
    if (status != IMF_OK)
        return status;

    const imf_extent each_basin = over_basins(found->count);
    const imf_buffer last_merge = alloc_zeroed(job, IMF_U32, 1);
    const uint32_t first_read = job->device == IMF_DEVICE_CPU ? 1 : GPU_ROUNDS_BEFORE_WAIT;
    uint32_t round = 0, last = 0;
    while (status == IMF_OK && last == round) {
        round++;
        imf_launch(job, "find_exits", land->each_pixel, land->pixels, heights, job->in->width,
                   tolerance, land->basin_of, found->records, flags);
        imf_launch(job, "merge_clusters", each_basin, found->records, tolerance, round, last_merge);
        imf_launch(job, "rename_clusters", each_basin, found->records);
        if (round < first_read)
            last = round;
        else
            status = imf_read(job, last_merge, &last);
    }
    imf_release(job, flags);
    return status;
}

imf_buffer flatten_terrain(const imf_job *job, const terrain *land, level_scale scale)
{
    basin_list merged = {0};
    merge_basins(job, land, land->values, IMF_INFINITY, &merged);
    const imf_buffer levels = alloc_mask(job);
    imf_launch(job, "flatten_peaks", imf_over(levels), land->values, land->basin_of, merged.records,
               scale, levels);
    imf_release(job, merged.records);
    imf_release(job, land->values);
    release_terrain(job, land);
    return levels;
}
