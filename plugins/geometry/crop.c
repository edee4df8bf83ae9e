/* ImageJ's ImageProcessor.crop: the rows of a rectangle are copied. */
#include "filters.h"

enum { NOT_GIVEN = -1 };

#define SIDE .flags = IMF_OPTIONAL, .unit = "px", .max = INT32_MAX, .initial = NOT_GIVEN

static const imf_param params[] = {
    {IMF_INT(imf_rect, x), SIDE, .help = "The first column to keep; 0 if left out"},
    {IMF_INT(imf_rect, y), SIDE, .help = "The first row to keep; 0 if left out"},
    {IMF_INT(imf_rect, width), SIDE, .min = 1, .help = "Up to the right border if left out"},
    {IMF_INT(imf_rect, height), SIDE, .min = 1, .help = "Down to the bottom if left out"},
};

/* The parameters, or with none of them the selection. */
static imf_status choose_area(const imf_job *job, imf_rect *area)
{
    const imf_image *in = job->in;
    *area = *(const imf_rect *)job->params;
    if (area->x == NOT_GIVEN && area->y == NOT_GIVEN && area->width == NOT_GIVEN &&
        area->height == NOT_GIVEN) {
        if (!job->has_selection)
            return imf_fail(job, IMF_ERR_USAGE,
                            "give x, y, width and height, or a selection, as with 'select roi='");
        *area = job->selection;
    }
    area->x = area->x == NOT_GIVEN ? 0 : area->x;
    area->y = area->y == NOT_GIVEN ? 0 : area->y;
    if (area->x >= in->width || area->y >= in->height)
        return imf_fail(job, IMF_ERR_USAGE, "x=%d y=%d is outside the image, which is %d x %d",
                        area->x, area->y, in->width, in->height);

    const int widest = in->width - area->x, highest = in->height - area->y;
    area->width = area->width == NOT_GIVEN ? widest : area->width;
    area->height = area->height == NOT_GIVEN ? highest : area->height;
    if (area->width > widest || area->height > highest)
        return imf_fail(job, IMF_ERR_USAGE,
                        "width=%d height=%d leaves the image, which is %d x %d; from x=%d y=%d "
                        "there is room for %d x %d",
                        area->width, area->height, in->width, in->height, area->x, area->y, widest,
                        highest);
    return IMF_OK;
}

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const imf_image *in = job->in;
    imf_rect *area = job->state;
    const imf_status status = choose_area(job, area);
    if (status != IMF_OK)
        return status;

    plan->out->width = area->width;
    plan->out->height = area->height;
    move_origin(plan->out, -area->x, -area->y);
    plan->alpha = IMF_ALPHA_WRITTEN;
    plan->selection = IMF_SELECTION_ENDS;
    plan->flags = IMF_PLAN_REENTRANT | IMF_PLAN_PLANE_BY_PLANE;
    plan->work = 0.2 * area->width * area->height * in->colors;
    return IMF_OK;
}

static imf_status crop_planes(const imf_job *job, imf_buffer src, imf_buffer dst)
{
    const imf_rect *area = job->state;
    return imf_launch(job, "copy_rows", imf_over(dst), imf_crop(src, *area), dst, 0, 1);
}

static imf_status run(const imf_job *job)
{
    return on_colors_and_alpha(job, crop_planes);
}

const imf_filter crop_filter = {
    .name = "crop",
    .summary = "Keep a rectangle of the image",
    .category = "Geometry",
    .keywords = "cut, trim",
    .imagej = "Image > Crop",
    .description = "The rectangle must lie inside the image. With no parameters it is the "
                   "selection's bounds. Later steps have no selection.",
    .example = "x=10 y=20 width=100 height=80",
    .state_size = sizeof(imf_rect),
    IMF_PARAMS(imf_rect, params),
    .setup = setup,
    .run = run,
};
