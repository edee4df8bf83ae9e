/* ImageJ's Resizer and ImageProcessor.resize. An axis that shrinks is a weighted mean of the pixels
 * that each new one covers (averaging.c). Otherwise the source is read at one position for each new
 * pixel (sampling.c). ImageJ has no alpha, and so none of the weighting by it that is done here. */
#include "averaging.h"
#include "filters.h"

enum { MAX_SIDE = 1000000000 };

typedef struct resize_params {
    int32_t width, height; /* 0 if left out */
    int32_t interpolation;
    bool average;
} resize_params;

#define SIDE .flags = IMF_OPTIONAL, .unit = "px", .min = 1, .max = MAX_SIDE

static const imf_param params[] = {
    {IMF_INT(resize_params, width), SIDE, .help = "Left out, it keeps the aspect ratio"},
    {IMF_INT(resize_params, height), SIDE, .help = "Left out, it keeps the aspect ratio"},
    {IMF_CHOICE(resize_params, interpolation), .choices = "none|bilinear|bicubic",
     .initial = INTERPOLATE_BILINEAR, .help = "How values between pixels are found"},
    {IMF_BOOL(resize_params, average), .initial = true,
     .help = "When shrinking, average all the pixels that each new one covers"},
};

static imf_status validate(const imf_job *job)
{
    const resize_params *p = job->params;
    if (!p->width && !p->height)
        return imf_fail(job, IMF_ERR_USAGE, "give a width, a height or both");
    return IMF_OK;
}

/* The size of a side when the other side goes from `before` to `after`. */
static double in_proportion(int side, int before, int after)
{
    return fmax(1, round((double)side * after / before));
}

/* Lengths, positions and the printed size all stay what they were. */
static void rescale_description(imf_image *out, imf_rect source)
{
    const double pixel_width = (double)source.width / out->width;
    const double pixel_height = (double)source.height / out->height;
    if (out->unit) {
        out->pixel_width *= pixel_width;
        out->pixel_height *= pixel_height;
    }
    if (has_origin(out)) {
        out->origin_x = (out->origin_x - source.x) / pixel_width;
        out->origin_y = (out->origin_y - source.y) / pixel_height;
    }
    out->x_dpi /= pixel_width;
    out->y_dpi /= pixel_height;
}

/* Whether new pixels are mixed from colours that alpha has not yet weighted. */
static bool needs_alpha_weights(const imf_job *job)
{
    const resize_params *p = job->params;
    const imf_rect source = job->selection;
    const bool same_size = job->out->width == source.width && job->out->height == source.height;
    const bool mixes = !same_size && (p->average || p->interpolation != INTERPOLATE_NONE);
    const uint32_t alpha = job->in->flags & (IMF_IMAGE_ALPHA | IMF_IMAGE_PREMULTIPLIED);
    return mixes && alpha == IMF_IMAGE_ALPHA;
}

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const resize_params *p = job->params;
    const imf_rect source = job->selection;
    const double width =
        p->width ? p->width : in_proportion(source.width, source.height, p->height);
    const double height =
        p->height ? p->height : in_proportion(source.height, source.width, p->width);
    if (width > MAX_SIDE || height > MAX_SIDE)
        return imf_fail(job, IMF_ERR_USAGE,
                        "the result would be %.0f x %.0f; a side may be %d at most", width, height,
                        MAX_SIDE);

    plan->out->width = (int32_t)width;
    plan->out->height = (int32_t)height;
    rescale_description(plan->out, source);
    plan->alpha = IMF_ALPHA_WRITTEN;
    plan->selection = IMF_SELECTION_ENDS;
    const double read = p->average ? (double)source.width * source.height : 0;
    static const double nanoseconds[] = {
        [INTERPOLATE_NONE] = 0.7, [INTERPOLATE_BILINEAR] = 1.3, [INTERPOLATE_BICUBIC] = 2.1};
    plan->work = nanoseconds[p->interpolation] * fmax(read, width * height) * job->in->colors;
    if (needs_alpha_weights(job)) {
        plan->work *= 3;
        const double growth = width * height / ((double)job->in->width * job->in->height);
        plan->bytes_per_sample = sizeof(float) * (1 + growth) * (1 + 1.0 / job->in->colors);
    } else {
        plan->flags = IMF_PLAN_PLANE_BY_PLANE;
    }
    return IMF_OK;
}

static imf_status resize_planes(const imf_job *job, imf_buffer src, imf_buffer dst)
{
    const resize_params *p = job->params;
    const imf_rect source = job->selection;
    const resizing how = {
        .across = {source.x, source.width, src.width, dst.width},
        .down = {source.y, source.height, src.height, dst.height},
        .interpolation = p->interpolation,
    };
    if (dst.width == source.width && dst.height == source.height)
        return imf_copy(job, dst, imf_crop(src, source));
    if (p->average && (shrinks(how.across) || shrinks(how.down)))
        return resize_by_averaging(job, &how, src, dst);
    return resize_by_sampling(job, &how, src, (imf_rect){0, 0, src.width, src.height}, dst, 0);
}

/* Corrects the colours of dst wherever they were mixed from pixels that are not opaque. */
static imf_status weight_by_alpha(const imf_job *job)
{
    const int planes = job->in->colors + 1;
    const imf_buffer before = imf_alloc(job, IMF_F32, job->in->width, job->in->height, planes);
    const imf_buffer after = imf_alloc(job, IMF_F32, job->out->width, job->out->height, planes);
    imf_launch(job, "multiply_by_alpha", imf_over(before), job->src, job->src_alpha, before);
    resize_planes(job, before, after);
    return imf_launch(job, "divide_by_alpha", imf_over(job->dst), after, job->dst);
}

static imf_status run(const imf_job *job)
{
    const imf_status status = on_colors_and_alpha(job, resize_planes);
    if (status != IMF_OK || !needs_alpha_weights(job))
        return status;
    return weight_by_alpha(job);
}

const imf_filter resize_filter = {
    .name = "resize",
    .summary = "Scale the image to a width, a height or both",
    .category = "Geometry",
    .keywords = "scale, resample, shrink, enlarge, thumbnail, downsample, zoom",
    .imagej = "Image > Adjust > Size",
    .description = "With a selection, its bounding rectangle is what is "
                   "scaled. The calibration and the dpi are scaled too, so lengths stay what they "
                   "were. Colours are weighted by their alpha. For "
                   "a mask or labels, interpolation=none average=false makes no new values.",
    .example = "width=800",
    IMF_PARAMS(resize_params, params),
    .validate = validate,
    .setup = setup,
    .run = run,
};
