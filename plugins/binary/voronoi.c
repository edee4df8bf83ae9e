/* voronoi, as in ImageJ's EDM class: the distance to the nearest object is negated, and segmented
 * as find-maxima would. Its summits are just the objects, so they need no search. Each pixel has
 * a neighbour nearer to an object, so there are no false peaks to flatten. */
#include "distances.h"
#include "terrain.h"

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    plan->work *= 80 + distance_work(job);
    plan->bytes_per_sample = TERRAIN_BYTES;
    return plan_distances(job, plan);
}

static imf_status run(const imf_job *job)
{
    const imf_buffer mask = alloc_mask(job);
    imf_launch(job, "invert_mask", imf_over(mask), job->src, mask);
    imf_buffer heights = squared_distances(job, mask);
    imf_release(job, mask);
    imf_launch(job, "negate_distances", imf_over(job->src), heights, job->in->width);
    heights.type = IMF_F32;
    const sample_range range = find_height_range(job, heights, whole_image(job));
    /* A mask of one value has no lines. */
    if (range.high != SUMMIT_HEIGHT || range.low == SUMMIT_HEIGHT)
        return imf_fill(job, job->dst, 0);

    const imf_buffer levels = alloc_mask(job);
    imf_launch(job, "assign_levels", imf_over(levels), heights,
               levels_between(range.low, 0, INFINITY), levels);
    imf_buffer segments;
    const imf_status status = segment_levels(job, levels, &segments);
    if (status != IMF_OK)
        return status;
    return imf_launch(job, "show_voronoi_lines", imf_over(job->dst), segments, heights, job->dst);
}

const imf_filter voronoi_filter = {
    .name = "voronoi",
    .summary = "Draw the lines that are equally far from two of a mask's objects",
    .category = "Masks",
    .keywords = "tessellation, territories, zones of influence, dirichlet",
    .imagej = "Process > Binary > Voronoi",
    .description = "A line's value is its distance to those objects, and all other pixels are 0. "
                   "For a mask of the cells between the lines, add 'threshold upper=0'.",
    .accepts = IMF_MASK,
    IMF_PARAMS(distance_params, distance_param_table),
    .setup = setup,
    .run = run,
};
