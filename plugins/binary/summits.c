/* Finds a terrain's summits in parallel, and runs the serial searches that binary/summits.h leaves.
 */
#include "terrain.h"

#include "binary/search.h"

#include <string.h>

/* What the searches are to do. */
typedef struct search_lists {
    imf_buffer summits; /* the regions to search within */

    /* These are made only if a summit is in doubt. */
    terrain_objects objects; /* the searches overwrite their list of pixels */
    imf_buffer doubts;       /* for each object */
} search_lists;

static imf_status search_on_gpu(const imf_job *job, const terrain *land, const summits *found,
                                search_lists lists)
{
    const imf_buffer marks = imf_alloc_array(job, IMF_U8, framed_area(job));
    imf_status status = IMF_OK;
    if (found->counts.searches > 0) {
        const imf_buffer queues = imf_alloc_array(job, IMF_I32, found->counts.searched_area);
        imf_fill(job, marks, 0);
        status = imf_launch(job, "search_summits", over_items((int32_t)found->counts.searches),
                            found->rules, land->values, found->heights, land->basin_of,
                            found->regions, marks, lists.summits, queues);
        imf_release(job, queues);
    }
    if (found->counts.doubts > 0) {
        const imf_buffer candidates = imf_alloc_array(job, IMF_I32, lists.objects.area);
        imf_fill(job, marks, 0);
        status = imf_launch(job, "search_objects", over_items(lists.objects.count), found->rules,
                            land->values, found->heights, land->basin_of, found->regions, marks,
                            lists.doubts, lists.objects.starts, lists.objects.pixels, candidates);
        imf_release(job, candidates);
    }
    imf_release(job, marks);
    return status;
}

typedef struct host_search {
    const imf_job *job;
    search search;
    const uint32_t *summits, *doubts, *starts;
    int32_t *pixels, *candidates, *queues;
} host_search;

static void search_one_summit(void *context, int64_t index, int32_t thread)
{
    (void)thread;
    const host_search *host = context;
    if (!imf_cancelled(host->job))
        search_summit(host->search, &host->search.regions[host->summits[index]], host->queues);
}

static void search_one_object(void *context, int64_t index, int32_t thread)
{
    (void)thread;
    const host_search *host = context;
    const uint32_t start = host->starts[index], area = host->starts[index + 1] - start;
    if (!imf_cancelled(host->job))
        search_object(host->search, host->doubts[index], host->pixels + start, (int)area,
                      host->candidates + start, host->pixels + start);
}

static imf_status search_summits_on_host(host_search *host, region_counts counts,
                                         search_lists lists)
{
    const imf_job *job = host->job;
    host->summits = host_view(job, lists.summits);
    host->queues = imf_memory(job, sizeof(int32_t) * counts.searched_area);
    if (!host->summits || !host->queues)
        return IMF_ERR_MEMORY;
    memset(host->search.marks, 0, framed_area(job));
    return imf_parallel(job, counts.searches, search_one_summit, host);
}

static imf_status search_objects_on_host(host_search *host, const terrain *land, search_lists lists)
{
    const imf_job *job = host->job;
    host->search.values = host_view(job, land->values);
    host->doubts = host_view(job, lists.doubts);
    host->starts = host_view(job, lists.objects.starts);
    host->pixels = host_view(job, lists.objects.pixels);
    host->candidates = imf_memory(job, sizeof(int32_t) * lists.objects.area);
    if (!host->search.values || !host->doubts || !host->starts || !host->pixels ||
        !host->candidates)
        return IMF_ERR_MEMORY;
    memset(host->search.marks, 0, framed_area(job));
    return imf_parallel(job, lists.objects.count, search_one_object, host);
}

static imf_status search_on_host(const imf_job *job, const terrain *land, const summits *found,
                                 search_lists lists)
{
    host_search host = {
        .job = job,
        .search = {.rules = found->rules,
                   .heights = host_view(job, found->heights),
                   .basin_of = host_view(job, land->basin_of),
                   .regions = host_view(job, found->regions),
                   .marks = imf_memory(job, framed_area(job))},
    };
    if (!host.search.heights || !host.search.basin_of || !host.search.regions || !host.search.marks)
        return IMF_ERR_MEMORY;

    imf_status status = IMF_OK;
    if (found->counts.searches > 0)
        status = search_summits_on_host(&host, found->counts, lists);
    if (status == IMF_OK && found->counts.doubts > 0)
        status = search_objects_on_host(&host, land, lists);
    if (imf_cancelled(job))
        return IMF_ERR_CANCELLED;
    if (status != IMF_OK || job->device == IMF_DEVICE_CPU)
        return status;
    return imf_write(job, found->regions, host.search.regions);
}

/* One GPU thread is far slower than a core. Past this many pixels in one search, it is quicker to
 * move the whole terrain to the host. */
static uint32_t largest_search_for_a_gpu(const imf_job *job)
{
    enum { PIXELS_MOVED_PER_PIXEL_SEARCHED = 128, ALWAYS_SEARCHED = 1 << 14 };
    return imf_max(framed_area(job) / PIXELS_MOVED_PER_PIXEL_SEARCHED, ALWAYS_SEARCHED);
}

static imf_status start_regions(const imf_job *job, const terrain *land, summits *found,
                                imf_buffer counts)
{
    basin_list merged;
    imf_status status = merge_basins(job, land, found->heights, found->rules.tolerance, &merged);
    if (status != IMF_OK)
        return status;

    /* There is no room for the basins and the regions at once. */
    const imf_buffer tops = imf_alloc_array(job, IMF_F32, merged.count + 1);
    imf_launch(job, "take_cluster_tops", over_items(tops.width), merged.records, tops);
    imf_release(job, merged.records);

    const imf_buffer table = alloc_zeroed(job, IMF_U32, HEIGHT_TABLE_WORDS);
    found->basin_count = merged.count;
    found->regions = alloc_records(job, summit_region, merged.count + 1);
    imf_launch(job, "note_candidates", land->each_pixel, land->pixels, land->values, found->heights,
               found->rules, table, counts);
    status = imf_launch(job, "start_regions", over_items(tops.width), tops, found->rules, table,
                        found->regions);
    imf_release(job, tops);
    return status;
}

imf_status find_summits(const imf_job *job, const terrain *land, summits *found)
{
    const imf_buffer counts = alloc_zeroed_records(job, region_counts, 1);
    imf_status status = start_regions(job, land, found, counts);
    if (status != IMF_OK)
        return status;

    search_lists lists = {.summits = imf_alloc_array(job, IMF_U32, found->basin_count)};
    imf_launch(job, "join_regions", land->each_pixel, land->pixels, found->heights, land->basin_of,
               found->rules, found->regions);
    imf_launch(job, "measure_regions", land->each_pixel, land->pixels, land->values, found->heights,
               land->basin_of, found->rules, found->regions);
    imf_launch(job, "judge_regions", over_basins(found->basin_count), found->heights, found->rules,
               found->regions, lists.summits, counts);
    status = imf_read(job, counts, &found->counts);
    if (status == IMF_OK && found->counts.doubts > 0) {
        terrain_objects *objects = &lists.objects;
        list_objects(job, land, objects);
        lists.doubts = alloc_zeroed(job, IMF_U32, objects->count);
        imf_launch(job, "find_doubts", over_items(objects->area), objects->pixels, objects->starts,
                   objects->count, found->heights, land->basin_of, found->regions, lists.doubts,
                   counts);
        status = imf_read(job, counts, &found->counts);
    }
    if (status == IMF_OK && found->counts.largest_search > 0) {
        const bool stays_on_gpu = job->device == IMF_DEVICE_CUDA &&
                                  found->counts.largest_search <= largest_search_for_a_gpu(job);
        status = (stays_on_gpu ? search_on_gpu : search_on_host)(job, land, found, lists);
    }
    imf_release(job, lists.summits);
    imf_release(job, lists.objects.pixels);
    return status;
}

imf_status raise_summits(const imf_job *job, const terrain *land, const summits *found)
{
    return imf_launch(job, "raise_summits", land->each_pixel, land->pixels, found->heights,
                      land->basin_of, found->regions, found->rules, land->values);
}
