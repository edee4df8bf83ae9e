/* ImageJ's CanvasResizer: the image is copied onto a canvas of another size. */
#include "../common/arrays.h"
#include "../common/painting.h"
#include "filters.h"

#include <imgfilter/kernel.h>

enum { CENTER = 4 };

typedef struct canvas_params {
    int32_t width, height; /* 0 if left out */
    int32_t position;
    double value;
} canvas_params;

static const imf_param params[] = {
    {IMF_INT(canvas_params, width), OPTIONAL_SIDE, .help = "Left out, it stays"},
    {IMF_INT(canvas_params, height), OPTIONAL_SIDE, .help = "Left out, it stays"},
    {IMF_CHOICE(canvas_params, position), .initial = CENTER,
     .choices = "top-left|top-center|top-right|center-left|center|center-right|bottom-left|"
                "bottom-center|bottom-right",
     .help = "Where the image lies on the canvas"},
    {IMF_FLOAT(canvas_params, value), .flags = IMF_OPTIONAL,
     .help = "The value of the new pixels, in every colour. Left out, it is 0, and they are "
             "transparent if the image has alpha"},
};

/* The choices of position are a grid of three by three, in halves of the room to spare. */
static int32_t left_edge(const imf_job *job)
{
    const canvas_params *p = job->params;
    return (int32_t)((int64_t)(job->out->width - job->in->width) * (p->position % 3) / 2);
}

static int32_t top_edge(const imf_job *job)
{
    const canvas_params *p = job->params;
    return (int32_t)((int64_t)(job->out->height - job->in->height) * (p->position / 3) / 2);
}

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const canvas_params *p = job->params;
    imf_image *out = plan->out;
    out->width = p->width ? p->width : out->width;
    out->height = p->height ? p->height : out->height;
    move_origin(out, left_edge(job), top_edge(job));
    plan_alpha(job, plan, false);
    plan->selection = IMF_SELECTION_IGNORED;
    plan->work = 0.2 * out->width * out->height * out->colors;
    return check_paint_value(job, p->value);
}

static imf_status run(const imf_job *job)
{
    const double value = ((const canvas_params *)job->params)->value;
    place_on_canvas(job, job->dst, job->src, left_edge(job), top_edge(job),
                    sample_of_value(job->in, isnan(value) ? 0 : value));
    if (job->dst_alpha.data)
        place_on_canvas(job, job->dst_alpha, job->src_alpha, left_edge(job), top_edge(job),
                        isnan(value) ? 0 : imf_white(job->in->type));
    return job_status(job);
}

const imf_filter canvas_size_filter = {
    .name = "canvas-size",
    .summary = "Pad or cut the image to a size, without scaling it",
    .category = "Geometry",
    .keywords = "pad, border, margin, extend, letterbox",
    .imagej = "Image > Adjust > Canvas Size",
    .example = "width=200 height=100",
    IMF_PARAMS(canvas_params, params),
    .setup = setup,
    .run = run,
};
