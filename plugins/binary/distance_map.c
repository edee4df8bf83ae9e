/* distance-map, as in ImageJ's EDM class: four sweeps, in each of which a pixel inherits its
 * nearest background pixel from its neighbours. binary/distance.h has the details. */
#include "distances.h"
#include "filters.h"

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    plan->work *= distance_work(job);
    plan->bytes_per_sample = sizeof(uint32_t);
    plan->flags = IMF_PLAN_PLANE_BY_PLANE;
    return plan_distances(job, plan);
}

static imf_status run(const imf_job *job)
{
    const imf_buffer squares = squared_distances(job, job->src);
    return imf_launch(job, "show_distances", imf_over(job->dst), squares, job->dst);
}

const imf_filter distance_map_filter = {
    .name = "distance-map",
    .summary = "Give each pixel of a mask's objects its distance to the background",
    .category = "Masks",
    .keywords = "distance, distance transform, edm, edt",
    .imagej = "Process > Binary > Distance Map",
    .description = "Distances are in pixels. What lies beyond the image does not count as "
                   "background.",
    .accepts = IMF_MASK,
    IMF_PARAMS(distance_params, distance_param_table),
    .setup = setup,
    .run = run,
};
