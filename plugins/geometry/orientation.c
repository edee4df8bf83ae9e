/* flip and rotate. */
#include "filters.h"

enum { FLIP_HORIZONTAL, FLIP_VERTICAL };
enum { ROTATE_90, ROTATE_180, ROTATE_270, ROTATE_MINUS_90 };

typedef struct flip_params {
    int32_t axis;
} flip_params;

typedef struct rotate_params {
    int32_t angle;
} rotate_params;

static bool selects_part(const imf_job *job)
{
    return job->selection.width < job->in->width || job->selection.height < job->in->height;
}

static void plan_move(const imf_job *job, imf_plan *plan, int32_t selection)
{
    plan->alpha = IMF_ALPHA_WRITTEN;
    plan->selection = selection;
    plan->work = 0.3 * job->in->width * job->in->height * job->in->colors;
}

static imf_status mirror(const imf_job *job, imf_buffer src, imf_buffer dst, bool across, bool down)
{
    return imf_launch(job, across ? "reverse_rows" : "copy_rows", imf_over(dst), src, dst,
                      down ? src.height - 1 : 0, down ? -1 : 1);
}

static imf_status setup_flip(const imf_job *job, imf_plan *plan)
{
    const flip_params *params = job->params;
    imf_image *out = plan->out;
    if (has_origin(out) && !selects_part(job)) {
        if (params->axis == FLIP_HORIZONTAL)
            out->origin_x = out->width - 1 - out->origin_x;
        else
            out->origin_y = out->height - 1 - out->origin_y;
    }
    plan_move(job, plan, IMF_SELECTION_IGNORED); /* ImageJ flips the bounds, whatever the shape */
    return IMF_OK;
}

static imf_status flip_planes(const imf_job *job, imf_buffer src, imf_buffer dst)
{
    const flip_params *params = job->params;
    if (selects_part(job))
        imf_copy(job, dst, src);
    return mirror(job, imf_crop(src, job->selection), imf_crop(dst, job->selection),
                  params->axis == FLIP_HORIZONTAL, params->axis == FLIP_VERTICAL);
}

static imf_status run_flip(const imf_job *job)
{
    return on_colors_and_alpha(job, flip_planes);
}

static void swap(double *a, double *b)
{
    const double first = *a;
    *a = *b;
    *b = first;
}

static void turn_description(imf_image *image, bool clockwise)
{
    const int32_t width = image->width, height = image->height;
    const double x = image->origin_x, y = image->origin_y;
    if (has_origin(image)) {
        image->origin_x = clockwise ? height - 1 - y : y;
        image->origin_y = clockwise ? x : width - 1 - x;
    }
    image->width = height;
    image->height = width;
    swap(&image->pixel_width, &image->pixel_height);
    swap(&image->x_dpi, &image->y_dpi);
    if (image->y_unit) {
        const char *unit = image->unit;
        image->unit = image->y_unit;
        image->y_unit = unit;
    }
}

static imf_status setup_rotate(const imf_job *job, imf_plan *plan)
{
    const rotate_params *params = job->params;
    turn_description(plan->out, params->angle == ROTATE_90 || params->angle == ROTATE_180);
    if (params->angle == ROTATE_180)
        turn_description(plan->out, true);
    plan_move(job, plan, IMF_SELECTION_ENDS);
    return IMF_OK;
}

static imf_status rotate_planes(const imf_job *job, imf_buffer src, imf_buffer dst)
{
    const rotate_params *params = job->params;
    if (params->angle == ROTATE_180)
        return mirror(job, src, dst, true, true);
    return imf_launch(job, "turn", imf_over(dst), src, dst, (int)(params->angle == ROTATE_90));
}

static imf_status run_rotate(const imf_job *job)
{
    return on_colors_and_alpha(job, rotate_planes);
}

static const imf_param flip_table[] = {
    {IMF_CHOICE(flip_params, axis), .choices = "horizontal|vertical",
     .help = "horizontal swaps left and right; vertical, top and bottom"},
};

const imf_filter flip_filter = {
    .name = "flip",
    .summary = "Mirror the image",
    .description = "ImageJ's Image > Transform > Flip Horizontally and Flip Vertically. With a "
                   "selection, all of its bounding rectangle is mirrored in place.",
    .example = "axis=vertical",
    IMF_PARAMS(flip_params, flip_table),
    .setup = setup_flip,
    .run = run_flip,
};

static const imf_param rotate_table[] = {
    {IMF_CHOICE(rotate_params, angle), .choices = "90|180|270|-90",
     .help = "Degrees clockwise; -90 is 270"},
};

const imf_filter rotate_filter = {
    .name = "rotate",
    .summary = "Turn the image by a quarter, a half or three quarters",
    .description = "ImageJ's Image > Transform > Rotate 90 Degrees Right and Left. The whole image "
                   "turns, and later steps have no selection.",
    .example = "angle=90",
    IMF_PARAMS(rotate_params, rotate_table),
    .setup = setup_rotate,
    .run = run_rotate,
};
