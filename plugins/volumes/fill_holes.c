/* fill-holes-3d. The background is labelled like objects, and its parts that do not reach the
 * border are painted. */
#include "../common/volume_objects.h"
#include "filters.h"

/* The background's runs take this much in a mask of blobs, and several times more in noise. */
static const double BYTES_PER_VOXEL = 1;

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    plan->output = IMF_OUTPUT_MASK;
    return plan_whole_volumes(job, plan, BYTES_PER_VOXEL);
}

static imf_status run(const imf_job *job)
{
    object_runs background;
    imf_copy(job, job->dst, job->src);
    const imf_status status =
        find_volume_objects(job, pack_volume_background(job), CONNECT_SIDES, &background);
    if (status != IMF_OK || background.object_count == 0)
        return status;

    const imf_extent each_run = over_items(background.run_count);
    const imf_buffer is_hole = imf_alloc_array(job, IMF_U32, background.object_count);
    imf_fill(job, is_hole, 0xff);
    imf_launch(job, "rule_out_holes_3d", each_run, background.runs, size_of_volume(job->in),
               is_hole);
    return paint_volume_objects(job, &background, is_hole);
}

const imf_filter fill_holes_3d_filter = {
    .name = "fill-holes-3d",
    .summary = "Fill the cavities that a mask's objects enclose in three dimensions",
    .category = "Volumes",
    .keywords = "fill, holes, cavities, volume",
    .description = "A hole is background with no path to a face of the volume in steps through "
                   "the faces of voxels. So a tube that is open at an end stays hollow.",
    .accepts = IMF_MASK,
    .setup = setup,
    .run = run,
};
