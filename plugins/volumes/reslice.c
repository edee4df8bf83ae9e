/* ImageJ's Slicer, for a rectangle and with "Avoid interpolation". */
#include "../common/calibration.h"
#include "../common/transposing.h"
#include "../common/volumes.h"
#include "filters.h"

enum { FROM_TOP, FROM_LEFT };

typedef struct reslice_params {
    int32_t from;
} reslice_params;

static const imf_param params[] = {
    {IMF_CHOICE(reslice_params, from), .choices = "top|left",
     .help = "The side at which the new slices begin: top gives XZ planes, and left YZ planes"},
};

typedef struct axis {
    int32_t length;
    double side, origin;
} axis;

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const reslice_params *p = job->params;
    const imf_image *in = job->in;
    imf_image *out = plan->out;
    move_origin(out, -job->selection.x, -job->selection.y);
    const axis x = {job->selection.width, in->pixel_width, out->origin_x};
    const axis y = {job->selection.height, in->pixel_height, out->origin_y};
    const axis z = {slices_in_volume(in), imf_pixel_depth(in), in->origin_z};
    const axis across = p->from == FROM_TOP ? x : y, through = p->from == FROM_TOP ? y : x;

    out->width = across.length;
    out->height = z.length;
    out->depth = through.length;
    out->frames = in->depth > 1 ? in->frames : 1;
    if (in->unit) {
        out->pixel_width = across.side;
        out->pixel_height = z.side;
        out->pixel_depth = through.side;
        out->origin_x = across.origin;
        out->origin_y = z.origin;
        out->origin_z = through.origin;
    }
    plan->volume = IMF_VOLUME_WHOLE;
    plan->selection = IMF_SELECTION_ENDS;
    plan->work = (double)out->width * out->height * out->colors;
    /* A new slice's area has to have one unit. */
    return check_voxel_units(job, "give its sides in one unit with set-scale");
}

static imf_status run(const imf_job *job)
{
    const reslice_params *p = job->params;
    const imf_buffer src = imf_crop(job->src, job->selection), dst = swap_y_and_z(job->dst);
    /* imf_copy takes no view whose rows lie farther apart than its planes. */
    if (p->from == FROM_TOP)
        return imf_launch(job, "copy_rows", imf_over(dst), src, dst, 0, 1);
    return transpose(job, src, dst);
}

const imf_filter reslice_filter = {
    .name = "reslice",
    .summary = "Cut a stack into slices that run through its depth",
    .category = "Volumes",
    .keywords = "orthogonal, side view, xz, yz, transpose, kymograph",
    .imagej = "Image > Stacks > Reslice",
    .description = "No value changes and nothing is interpolated; the sides of a voxel change "
                   "places instead. With a selection, only its bounding rectangle is kept.",
    .example = "from=top",
    IMF_PARAMS(reslice_params, params),
    .setup = setup,
    .run = run,
};
