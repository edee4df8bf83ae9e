/* ImageJ's ImageProcessor.resize. An axis that shrinks is a weighted mean of the pixels that each
 * new one covers (averaging.c). Otherwise the source is read at one position for each new pixel
 * (sampling.c). */
#include "resizing.h"

#include "averaging.h"
#include "filters.h"

imf_status resize_planes(const imf_job *job, const resize_method *method, imf_buffer src,
                         imf_buffer dst)
{
    const imf_rect source = method->source;
    const resizing how = {
        .across = {source.x, source.width, src.width, dst.width},
        .down = {source.y, source.height, src.height, dst.height},
        .interpolation = method->interpolation,
    };
    if (dst.width == source.width && dst.height == source.height)
        return imf_copy(job, dst, imf_crop(src, source));
    if (method->average && (shrinks(how.across) || shrinks(how.down)))
        return resize_by_averaging(job, &how, src, dst);
    return resize_by_sampling(job, &how, src, (imf_rect){0, 0, src.width, src.height}, dst, 0);
}

static bool mixes_pixels(const imf_job *job)
{
    const resize_method *method = job->state;
    if (job->out->width == method->source.width && job->out->height == method->source.height)
        return false;
    return method->average || method->interpolation != INTERPOLATE_NONE;
}

imf_status plan_resize(const imf_job *job, imf_plan *plan, resize_method method, double width,
                       double height)
{
    const imf_status status = plan_size(job, plan, width, height);
    if (status != IMF_OK)
        return status;
    *(resize_method *)job->state = method;
    plan_alpha(job, plan, mixes_pixels(job));
    plan->selection = IMF_SELECTION_ENDS;
    const double read = method.average ? (double)method.source.width * method.source.height : 0;
    static const double nanoseconds[] = {
        [INTERPOLATE_NONE] = 0.7, [INTERPOLATE_BILINEAR] = 1.3, [INTERPOLATE_BICUBIC] = 2.1};
    plan->work = nanoseconds[method.interpolation] * fmax(read, width * height) * job->in->colors;
    if (needs_alpha_weights(job, mixes_pixels(job)))
        plan->work *= 3;
    return IMF_OK;
}

static imf_status resize_as_planned(const imf_job *job, imf_buffer src, imf_buffer dst)
{
    return resize_planes(job, job->state, src, dst);
}

imf_status run_resize(const imf_job *job)
{
    return on_weighted_colors(job, resize_as_planned, mixes_pixels(job));
}
