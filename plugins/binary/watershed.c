#include "binary.h"

#include "binary/flood.h"
#include "binary/peaks.h"

/* The foreground's pixels, object by object, and what is known of them. */
typedef struct terrain {
    int32_t object_count, area;
    imf_buffer starts; /* of each object in `pixels`, and then their end */
    imf_buffer pixels;
    imf_buffer heights, cells;
    float order_scale;
} terrain;

static imf_status list_objects(const imf_job *job, terrain *land)
{
    labels found;
    const imf_buffer bits = pack_foreground(job, job->src, whole_image(job));
    imf_status status = find_objects(job, bits, CONNECT_SIDES_AND_CORNERS, &found);
    if (status != IMF_OK || found.object_count == 0)
        return status;

    const imf_extent each_run = over_items(found.run_count);
    land->object_count = found.object_count;
    land->starts = alloc_zeroed(job, IMF_U32, found.object_count + 1);
    imf_launch(job, "sum_areas", each_run, found.runs, land->starts);
    prefix_sums(job, land->starts, &land->area);

    const imf_buffer next = imf_alloc_array(job, IMF_U32, found.object_count + 1);
    land->pixels = imf_alloc_array(job, IMF_I32, land->area);
    imf_copy(job, next, land->starts);
    status =
        imf_launch(job, "list_pixels", each_run, found.runs, next, job->in->width, land->pixels);
    imf_release(job, found.runs);
    return status;
}

/* Fills in the heights and cells. */
static imf_status survey(const imf_job *job, terrain *land)
{
    const imf_extent each_pixel = over_items(land->area);
    const imf_buffer map = squared_distances(job);
    const imf_buffer greatest = alloc_zeroed(job, IMF_U32, 1);
    land->heights = imf_alloc_array(job, IMF_F32, framed_area(job));
    land->cells = alloc_zeroed(job, IMF_U32, framed_area(job));
    imf_launch(job, "take_roots", each_pixel, land->pixels, map, greatest);
    imf_launch(job, "estimate_heights", each_pixel, land->pixels, map, job->in->width,
               job->in->height, land->heights);
    float farthest;
    imf_status status = imf_read(job, greatest, &farthest);
    if (status != IMF_OK)
        return status;

    /* ImageJ's levels: one for each pixel of distance, or fewer if there are not enough. */
    const double span = farthest - 1.0, steps = TOP_LEVEL - 1;
    const double level_offset = 1 - span * (1 / steps / 2 - 1e-6);
    const double level_scale = span > steps ? steps / span : 1;
    land->order_scale = (float)(2e9 / farthest);
    status = imf_launch(job, "prepare_cells", each_pixel, land->pixels, map, land->heights,
                        job->in->width + 2, level_offset, level_scale, land->cells);
    imf_release(job, map);
    return status;
}

typedef struct host_terrain {
    const imf_job *job;
    const uint32_t *starts;
    watershed_object all;
} host_terrain;

static void split_one(void *context, int64_t index, int32_t thread)
{
    (void)thread;
    const host_terrain *land = context;
    watershed_object object = land->all;
    object.area = (int32_t)(land->starts[index + 1] - land->starts[index]);
    object.pixels += land->starts[index];
    object.spare += land->starts[index];
    uint32_t level_ends[FLOOD_LEVELS];
    if (!imf_cancelled(land->job) && judge_peaks(object))
        flood(object, level_ends);
}

static imf_status split_on_host(const imf_job *job, const terrain *land, const uint32_t *starts)
{
    const watershed_object all = {
        .heights = host_view(job, land->heights),
        .cells = host_view(job, land->cells),
        .stride = job->in->width + 2,
        .order_scale = land->order_scale,
        .pixels = host_view(job, land->pixels),
        .spare = imf_memory(job, sizeof(int32_t) * land->area),
    };
    if (!all.heights || !all.cells || !all.pixels || !all.spare)
        return IMF_ERR_MEMORY;
    host_terrain context = {job, starts, all};
    const imf_status status = imf_parallel(job, land->object_count, split_one, &context);
    if (imf_cancelled(job))
        return IMF_ERR_CANCELLED;
    return job->device == IMF_DEVICE_CPU ? status : imf_write(job, land->cells, all.cells);
}

/* A warp is far slower than a core on any one object. Past this many pixels in the largest, it is
 * quicker to move the whole image to the host and back. */
static uint32_t largest_object_for_a_warp(const imf_job *job)
{
    return imf_max(framed_area(job) / 128, 1 << 14);
}

static imf_status split(const imf_job *job, const terrain *land)
{
    const uint32_t *starts = host_view(job, land->starts);
    if (!starts)
        return IMF_ERR_MEMORY;
    bool suits_gpu = job->device == IMF_DEVICE_CUDA;
    for (int32_t i = 0; suits_gpu && i < land->object_count; i++)
        suits_gpu = starts[i + 1] - starts[i] <= largest_object_for_a_warp(job);
    if (!suits_gpu)
        return split_on_host(job, land, starts);

    const imf_buffer spare = imf_alloc_array(job, IMF_I32, land->area);
    return imf_launch(job, "split_objects", over_items(land->object_count), land->heights,
                      land->cells, job->in->width + 2, land->order_scale, land->starts,
                      land->pixels, spare);
}

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    plan->output = IMF_OUTPUT_MASK;
    plan->selection = IMF_SELECTION_IGNORED;
    plan->work *= 50 + distance_work(job);
    return check_labelling_size(job);
}

static imf_status run(const imf_job *job)
{
    terrain land = {0};
    imf_status status = list_objects(job, &land);
    if (status != IMF_OK)
        return status;
    /* All of one value: there are no peaks. */
    if (land.area == 0 || land.area == job->in->width * job->in->height)
        return imf_copy(job, job->dst, job->src);

    status = survey(job, &land);
    if (status == IMF_OK)
        status = split(job, &land);
    if (status != IMF_OK)
        return status;
    return imf_launch(job, "show_set_cells", imf_over(job->dst), land.cells, job->dst);
}

const imf_filter watershed_filter = {
    .name = "watershed",
    .summary = "Cut a mask's touching objects apart, with lines one pixel wide",
    .category = "Masks",
    .keywords = "split, separate, declump, touching",
    .imagej = "Process > Binary > Watershed",
    .description = "The cuts run between the peaks of the distance map, so it suits rounded "
                   "objects that overlap a little. A hole draws cuts to itself: put fill-holes "
                   "first.",
    .accepts = IMF_MASK,
    .setup = setup,
    .run = run,
};
