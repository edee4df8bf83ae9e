/* watershed and ultimate-points, as in ImageJ's EDM class. Both find the summits of a mask's
 * distance map; terrain.h lists the steps. */
#include "distances.h"
#include "terrain.h"

#include "binary/distance_rules.h"

/* A mask as a terrain whose values are its distances. */
typedef struct distance_terrain {
    terrain land;
    summits found;
    float farthest;
} distance_terrain;

/* A mask with no background has no maxima. */
static bool has_maxima(const imf_job *job, const terrain *land)
{
    return land->area < job->in->width * job->in->height;
}

/* `squares` becomes the terrain's values. */
static imf_status find_centers(const imf_job *job, imf_buffer squares, bool wants_points,
                               distance_terrain *map)
{
    terrain *land = &map->land;
    const imf_buffer greatest = alloc_zeroed(job, IMF_U32, 1);
    imf_launch(job, "take_roots", land->each_pixel, land->pixels, job->in->width, squares,
               greatest);
    land->values = squares;
    land->values.type = IMF_F32;
    map->found.heights = alloc_heights(job);
    imf_launch(job, "estimate_heights", land->each_pixel, land->pixels, land->values,
               job->in->width, job->in->height, map->found.heights);
    const imf_status status = imf_read(job, greatest, &map->farthest);
    if (status != IMF_OK)
        return status;
    map->found.rules =
        rules_for_distances(job->in->width, job->in->height, map->farthest, wants_points);
    return find_summits(job, land, &map->found);
}

static imf_status setup_watershed(const imf_job *job, imf_plan *plan)
{
    plan->output = IMF_OUTPUT_MASK;
    if (cuts_out_slices_together(job->in))
        plan->flags = IMF_PLAN_PLANE_BY_PLANE;
    plan->selection = IMF_SELECTION_IGNORED;
    plan->work *= 30 + distance_work(job);
    plan->bytes_per_sample = TERRAIN_BYTES;
    return check_labelling_size(job);
}

static imf_status split_terrain(const imf_job *job, const object_runs *found, imf_buffer squares)
{
    distance_terrain map = {0};
    imf_status status = list_terrain(job, found, &map.land);
    if (status != IMF_OK)
        return status;
    if (!has_maxima(job, &map.land))
        return imf_copy(job, job->dst, job->src);

    status = find_centers(job, squares, false, &map);
    if (status != IMF_OK)
        return status;
    raise_summits(job, &map.land, &map.found);
    imf_release(job, map.found.heights);
    imf_release(job, map.found.regions);
    const imf_buffer levels = flatten_terrain(job, &map.land, levels_for_distances(map.farthest));
    return flood_levels(job, levels, job->dst);
}

static imf_status run_watershed(const imf_job *job)
{
    object_runs joined;
    const imf_buffer bits = pack_foreground(job, job->src, whole_image(job));
    find_joined_runs(job, bits, CONNECT_SIDES_AND_CORNERS, &joined);
    if (joined.run_count == 0)
        return imf_copy(job, job->dst, job->src);

    const imf_buffer squares = squared_distances_of_packed(job, job->src, bits);
    cutout_plan plan;
    if (!plan_cutouts(job, &joined, squares, &plan))
        return split_terrain(job, &joined, squares);
    imf_copy(job, job->dst, job->src);
    if (plan.totals.bytes == 0) /* no object may be split */
        return job_status(job);
    return split_cutouts(job, bits, &joined, squares, &plan);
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
    .setup = setup_watershed,
    .run = run_watershed,
};

static imf_status setup_ultimate_points(const imf_job *job, imf_plan *plan)
{
    plan->work *= 20 + distance_work(job);
    plan->bytes_per_sample = TERRAIN_BYTES;
    return plan_distances(job, plan);
}

static imf_status run_ultimate_points(const imf_job *job)
{
    object_runs found;
    distance_terrain map = {0};
    const imf_buffer bits = pack_foreground(job, job->src, whole_image(job));
    find_runs(job, bits, &found);
    if (found.run_count == 0 || list_terrain(job, &found, &map.land) != IMF_OK ||
        !has_maxima(job, &map.land))
        return imf_fill(job, job->dst, 0);
    const imf_status status =
        find_centers(job, squared_distances_of_packed(job, job->src, bits), true, &map);
    if (status != IMF_OK)
        return status;
    imf_release(job, map.found.heights);
    release_terrain(job, &map.land);
    imf_fill(job, job->dst, 0);
    return imf_launch(job, "show_ultimate_points", over_basins(map.found.basin_count),
                      map.found.regions, map.land.values, job->dst);
}

const imf_filter ultimate_points_filter = {
    .name = "ultimate-points",
    .summary = "Mark the centre of each part that watershed would cut a mask into",
    .description = "A point's value is its distance to the background, which is the radius of the "
                   "largest disc that fits there. All other pixels are 0.",
    .category = "Masks",
    .keywords = "ultimate eroded points, seeds, centers",
    .imagej = "Process > Binary > Ultimate Points",
    .accepts = IMF_MASK,
    IMF_PARAMS(distance_params, distance_param_table),
    .setup = setup_ultimate_points,
    .run = run_ultimate_points,
};
