#include "alpha.h"

imf_status on_colors_and_alpha(const imf_job *job, planes_fn *make)
{
    const imf_status status = make(job, job->src, job->dst);
    if (status != IMF_OK || !job->dst_alpha.data)
        return status;
    return make(job, job->src_alpha, job->dst_alpha);
}

bool needs_alpha_weights(const imf_job *job, bool mixes)
{
    const uint32_t alpha = job->in->flags & (IMF_IMAGE_ALPHA | IMF_IMAGE_PREMULTIPLIED);
    return mixes && alpha == IMF_IMAGE_ALPHA;
}

void plan_alpha(const imf_job *job, imf_plan *plan, bool mixes)
{
    const imf_image *in = job->in, *out = plan->out;
    plan->alpha = IMF_ALPHA_WRITTEN;
    plan->flags = IMF_PLAN_REENTRANT;
    if (needs_alpha_weights(job, mixes)) {
        const double growth = (double)out->width * out->height / ((double)in->width * in->height);
        plan->bytes_per_sample = sizeof(float) * (1 + growth) * (1 + 1.0 / in->colors);
    } else {
        plan->flags |= IMF_PLAN_PLANE_BY_PLANE;
    }
}

imf_status on_weighted_colors(const imf_job *job, planes_fn *make, bool mixes)
{
    const imf_status status = on_colors_and_alpha(job, make);
    if (status != IMF_OK || !needs_alpha_weights(job, mixes))
        return status;

    /* The colours are corrected wherever they were mixed from pixels that are not opaque. */
    const int planes = job->in->colors + 1;
    const imf_buffer before = imf_alloc(job, IMF_F32, job->in->width, job->in->height, planes);
    const imf_buffer after = imf_alloc(job, IMF_F32, job->out->width, job->out->height, planes);
    imf_launch(job, "multiply_by_alpha", imf_over(before), job->src, job->src_alpha, before);
    make(job, before, after);
    return imf_launch(job, "divide_by_alpha", imf_over(job->dst), after, job->dst);
}
