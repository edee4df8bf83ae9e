/* smooth, sharpen and edges: the fixed 3 x 3 stencils of ImageJ's ImageProcessor classes, with
 * their quirks at the border of a selection. */
#include "linear/three_by_three.h"
#include "../common/integers.h"
#include "filters.h"

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    plan->selection = IMF_SELECTION_SHAPE_ONLY; /* see apply() */
    plan->flags = IMF_PLAN_PLANE_BY_PLANE;
    plan->work = 0.6 * job->in->width * job->in->height * job->in->colors;
    return IMF_OK;
}

static imf_status launch(const imf_job *job, int stencil, imf_rect area)
{
    return imf_launch(job, "three_by_three", imf_over_rect(area, job->dst.depth), job->src,
                      job->dst, stencil);
}

/* Where a rectangle stops one pixel short of the last column or row, some of ImageJ's code
 * `overruns` it and filters that too, though never the corner between them. */
static imf_status apply(const imf_job *job, int stencil, bool overruns)
{
    if (job->src.width == 1) /* as in ImageJ */
        return imf_copy(job, job->dst, job->src);
    if (job->has_selection)
        imf_copy(job, job->dst, job->src);

    const imf_rect area = job->selection;
    if (overruns && !job->selection_mask.data) {
        if (area.x + area.width == job->src.width - 1)
            launch(job, stencil, (imf_rect){job->src.width - 1, area.y, 1, area.height});
        if (area.y + area.height == job->src.height - 1)
            launch(job, stencil, (imf_rect){area.x, job->src.height - 1, area.width, 1});
    }
    return launch(job, stencil, area);
}

static imf_status run_smooth(const imf_job *job)
{
    return apply(job, STENCIL_SMOOTH, job->in->type == IMF_U8 && !is_rgb8(job->in));
}

static imf_status run_sharpen(const imf_job *job)
{
    return apply(job, is_rgb8(job->in) ? STENCIL_SHARPEN_RGB : STENCIL_SHARPEN, false);
}

static imf_status run_edges(const imf_job *job)
{
    return apply(job, STENCIL_EDGES, job->in->type == IMF_U8);
}

const imf_filter smooth_filter = {
    .name = "smooth",
    .summary = "Replace each pixel by the mean of its 3 x 3 neighbourhood",
    .category = "Smoothing",
    .keywords = "blur, box",
    .imagej = "Process > Smooth",
    .setup = setup,
    .run = run_smooth,
};

const imf_filter sharpen_filter = {
    .name = "sharpen",
    .summary = "Sharpen with a fixed 3 x 3 kernel",
    .category = "Sharpening and edges",
    .keywords = "high-pass",
    .imagej = "Process > Sharpen",
    .description = "Each pixel becomes 12 times itself, less its eight neighbours, over 4. As in "
                   "ImageJ, the outermost pixels of 8-bit RGB stay as they are.",
    .setup = setup,
    .run = run_sharpen,
};

const imf_filter edges_filter = {
    .name = "edges",
    .summary = "Find edges: the length of the Sobel gradient",
    .category = "Sharpening and edges",
    .keywords = "sobel, gradient, edge detection",
    .imagej = "Process > Find Edges",
    .description = "Integer results stop at white; convert type=gray32 first to keep the strongest "
                   "edges apart.",
    .setup = setup,
    .run = run_edges,
};
