/* The flips of ImageJ's Transformer: rows are reversed, or copied in reverse order. */
#include "filters.h"

enum { FLIP_HORIZONTAL, FLIP_VERTICAL };

typedef struct flip_params {
    int32_t axis;
} flip_params;

static const imf_param params[] = {
    {IMF_CHOICE(flip_params, axis), .choices = "horizontal|vertical",
     .help = "horizontal swaps left and right; vertical, top and bottom"},
};

static bool selects_part(const imf_job *job)
{
    return job->selection.width < job->in->width || job->selection.height < job->in->height;
}

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const flip_params *p = job->params;
    imf_image *out = plan->out;
    if (has_origin(out) && !selects_part(job)) {
        if (p->axis == FLIP_HORIZONTAL)
            out->origin_x = out->width - 1 - out->origin_x;
        else
            out->origin_y = out->height - 1 - out->origin_y;
    }
    plan->alpha = IMF_ALPHA_WRITTEN;
    plan->selection = IMF_SELECTION_IGNORED; /* ImageJ flips the bounds, whatever the shape */
    plan->flags = IMF_PLAN_PLANE_BY_PLANE;
    plan->work *= 0.3;
    return IMF_OK;
}

static imf_status flip_planes(const imf_job *job, imf_buffer src, imf_buffer dst)
{
    const flip_params *p = job->params;
    if (selects_part(job))
        imf_copy(job, dst, src);
    src = imf_crop(src, job->selection);
    dst = imf_crop(dst, job->selection);
    if (p->axis == FLIP_HORIZONTAL)
        return imf_launch(job, "reverse_rows", imf_over(dst), src, dst, 0, 1);
    return imf_launch(job, "copy_rows", imf_over(dst), src, dst, src.height - 1, -1);
}

static imf_status run(const imf_job *job)
{
    return on_colors_and_alpha(job, flip_planes);
}

const imf_filter flip_filter = {
    .name = "flip",
    .summary = "Mirror the image",
    .category = "Geometry",
    .keywords = "mirror, reflect",
    .imagej = "Image > Transform > Flip Horizontally (axis=horizontal); Image > Transform > Flip "
              "Vertically (axis=vertical)",
    .description = "With a selection, all of its bounding rectangle is mirrored in place.",
    .example = "axis=vertical",
    IMF_PARAMS(flip_params, params),
    .setup = setup,
    .run = run,
};
