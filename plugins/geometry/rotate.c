/* The quarter turns of ImageJ's Transformer. A quarter turn transposes the image in tiles, and a
 * half turn reverses the rows and their order. */
#include "filters.h"

enum { ROTATE_90, ROTATE_180, ROTATE_270, ROTATE_MINUS_90 };

typedef struct rotate_params {
    int32_t angle;
} rotate_params;

static const imf_param params[] = {
    {IMF_CHOICE(rotate_params, angle), .choices = "90|180|270|-90",
     .help = "Degrees clockwise; -90 is 270"},
};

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

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const rotate_params *p = job->params;
    /* A half turn is two quarter turns. */
    turn_description(plan->out, p->angle == ROTATE_90 || p->angle == ROTATE_180);
    if (p->angle == ROTATE_180)
        turn_description(plan->out, true);
    plan->alpha = IMF_ALPHA_WRITTEN;
    plan->selection = IMF_SELECTION_ENDS;
    plan->flags = IMF_PLAN_PLANE_BY_PLANE;
    plan->work *= 0.3;
    return IMF_OK;
}

static imf_status rotate_planes(const imf_job *job, imf_buffer src, imf_buffer dst)
{
    const rotate_params *p = job->params;
    if (p->angle == ROTATE_180)
        return imf_launch(job, "reverse_rows", imf_over(dst), src, dst, src.height - 1, -1);
    return imf_launch(job, "turn", imf_over(dst), src, dst, (int)(p->angle == ROTATE_90));
}

static imf_status run(const imf_job *job)
{
    return on_colors_and_alpha(job, rotate_planes);
}

const imf_filter rotate_filter = {
    .name = "rotate",
    .summary = "Turn the image by a quarter, a half or three quarters",
    .category = "Geometry",
    .keywords = "turn",
    .imagej = "Image > Transform > Rotate 90 Degrees Right (angle=90); Image > Transform > Rotate "
              "90 Degrees Left (angle=270)",
    .description = "The whole image turns, and later steps have no selection.",
    .example = "angle=90",
    IMF_PARAMS(rotate_params, params),
    .setup = setup,
    .run = run,
};
