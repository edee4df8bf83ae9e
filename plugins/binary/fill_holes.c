/* fill-holes, as in ImageJ's Binary class. The background is labelled like objects, and its parts
 * that do not reach the border are painted. */
#include "filters.h"

imf_status fill_holes(const imf_job *job, imf_buffer mask)
{
    object_runs background;
    const imf_status status =
        find_objects(job, pack_background(job, mask), CONNECT_SIDES, &background);
    if (status != IMF_OK || background.object_count == 0)
        return status;

    const imf_extent each_run = over_items(background.run_count);
    const imf_buffer is_hole = imf_alloc_array(job, IMF_U32, background.object_count);
    imf_fill(job, is_hole, 0xff);
    imf_launch(job, "rule_out_holes", each_run, background.runs, is_hole, job->in->width,
               job->in->height);
    return paint_objects(job, &background, is_hole, mask);
}

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    plan->output = IMF_OUTPUT_MASK;
    plan->flags = IMF_PLAN_PLANE_BY_PLANE;
    plan->selection = IMF_SELECTION_SHAPE_ONLY;
    return check_labelling_size(job);
}

static imf_status run(const imf_job *job)
{
    imf_copy(job, job->dst, job->src);
    return fill_holes(job, job->dst);
}

const imf_filter fill_holes_filter = {
    .name = "fill-holes",
    .summary = "Fill the background that a mask's objects enclose",
    .category = "Masks",
    .keywords = "fill, holes",
    .imagej = "Process > Binary > Fill Holes",
    .description = "A hole is background with no path to the image's border in steps up, down, "
                   "left and right.",
    .accepts = IMF_MASK,
    .setup = setup,
    .run = run,
};
