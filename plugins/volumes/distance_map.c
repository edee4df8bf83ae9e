/* distance-map-3d: the exact Euclidean distance transform, for voxels that need not be cubes. */
#include "distances.h"
#include "filters.h"

typedef struct distance_3d_params {
    bool calibrated;
} distance_3d_params;

static const imf_param params[] = {CALIBRATED_PARAM(distance_3d_params)};

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const distance_3d_params *p = job->params;
    plan->output = IMF_OUTPUT_VALUES;
    plan->out->type = IMF_F32;
    plan->range = IMF_RANGE_RESET;
    plan->work *= 15;
    plan_whole_volumes(job, plan, DISTANCE_BYTES_PER_VOXEL);
    return find_metric(job, p->calibrated, job->state);
}

static imf_status run(const imf_job *job)
{
    const voxel_metric *metric = job->state;
    imf_fill(job, job->dst, 0);
    measure_distances(job, pack_volume_foreground(job), *metric, as_one_plane(job->dst));
    return job_status(job);
}

const imf_filter distance_map_3d_filter = {
    .name = "distance-map-3d",
    .summary = "Give each voxel of a mask its distance from the background",
    .category = "Volumes",
    .keywords = "edt, euclidean, distance transform, thickness, volume",
    .description = "The distance is exact, between the centres of voxels and in the image's unit. "
                   "What lies beyond the volume is not background, so a volume with no background "
                   "gives infinity.",
    .accepts = IMF_MASK,
    .state_size = sizeof(voxel_metric),
    IMF_PARAMS(distance_3d_params, params),
    .setup = setup,
    .run = run,
};
