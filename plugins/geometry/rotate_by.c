/* ImageJ's Rotator and ImageProcessor.rotate: each pixel reads the source at its own position,
 * turned back about the centre. */
#include "../common/painting.h"
#include "mapping.h"

typedef struct rotation_params {
    double angle;
    int32_t interpolation;
    bool enlarge;
} rotation_params;

static const imf_param params[] = {
    {IMF_FLOAT(rotation_params, angle), .unit = "degrees", .min = -36000, .max = 36000,
     .initial = 15, .help = "Clockwise"},
    {IMF_CHOICE(rotation_params, interpolation), INTERPOLATION, .initial = INTERPOLATE_BILINEAR},
    {IMF_BOOL(rotation_params, enlarge),
     .help = "Grow the image so that no corner is cut off. As in ImageJ, no side shrinks"},
};

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const rotation_params *p = job->params;
    const imf_image *in = job->in;
    imf_image *out = plan->out;
    const double radians = -p->angle / (180 / IMF_PI), c = imf_cos(radians), s = imf_sin(radians);
    imf_rect turned = job->selection;
    if (p->enlarge && job->has_selection)
        return imf_fail(job, IMF_ERR_USAGE,
                        "enlarge=true cannot go with a selection; put 'select roi=none' before it");
    if (p->enlarge) {
        const double width = floor(in->width * fabs(c) + in->height * fabs(s) + 0.5);
        const double height = floor(in->width * fabs(s) + in->height * fabs(c) + 0.5);
        const imf_status status =
            plan_size(job, plan, fmax(in->width, width), fmax(in->height, height));
        if (status != IMF_OK)
            return status;
        turned = (imf_rect){0, 0, out->width, out->height};
        move_origin(out, floor((out->width - in->width) / 2.0),
                    floor((out->height - in->height) / 2.0));
    }

    const double x = turned.x + (turned.width - 1) / 2.0, y = turned.y + (turned.height - 1) / 2.0;
    *(affine_map *)job->state = (affine_map){
        .cos = c,
        .sin = s,
        .first_x = y * s - x * c,
        .first_y = -x * s - y * c,
        .last_x = x,
        .last_y = y,
        .start = p->interpolation == INTERPOLATE_BICUBIC ? -1 : -0.01,
        .end_x = out->width,
        .end_y = out->height,
    };
    plan_mapping(job, plan, p->interpolation);
    return IMF_OK;
}

static imf_status rotate_planes(const imf_job *job, imf_buffer src, imf_buffer dst)
{
    const rotation_params *p = job->params;
    if (fmod(p->angle, 360) == 0 && job->in->type == IMF_U8)
        return imf_copy(job, dst, src);
    if (dst.width > src.width || dst.height > src.height) {
        const imf_buffer canvas = imf_alloc(job, src.type, dst.width, dst.height, src.depth);
        place_on_canvas(job, canvas, src, (dst.width - src.width) / 2,
                        (dst.height - src.height) / 2, background_of(job, dst));
        src = canvas;
    }
    return map_planes(job, *(const affine_map *)job->state, p->interpolation, src, dst);
}

static imf_status run(const imf_job *job)
{
    const rotation_params *p = job->params;
    return on_weighted_colors(job, rotate_planes, p->interpolation != INTERPOLATE_NONE);
}

const imf_filter rotate_by_filter = {
    .name = "rotate-by",
    .summary = "Turn the image by any angle",
    .category = "Geometry",
    .keywords = "straighten, deskew, tilt, turn",
    .imagej = "Image > Transform > Rotate",
    .description =
        "It turns about the centre of the image, or of the selection's bounds. Uncovered "
        "pixels are 0, or transparent. For quarter turns, `rotate` is exact and faster. "
        "For a mask or labels, interpolation=none makes no new values.",
    .example = "angle=17",
    .state_size = sizeof(affine_map),
    IMF_PARAMS(rotation_params, params),
    .setup = setup,
    .run = run,
};
