/* The output image, in each form that `show` offers. */
#include "particles.h"

static const imf_image *backdrop_of(const imf_job *job)
{
    const particles_params *p = job->params;
    return p->redirect ? p->redirect : job->chain_input;
}

/* The host sees to it that a redirect image fits; the chain's input may not. */
static imf_status check_backdrop(const imf_job *job)
{
    const imf_image *backdrop = backdrop_of(job), *mask = job->in;
    if (backdrop->width != mask->width || backdrop->height != mask->height)
        return imf_fail(job, IMF_ERR_USAGE,
                        "show=overlay cannot draw a mask of %d x %d on the input, which is "
                        "%d x %d; name an image of the mask's size with redirect=",
                        mask->width, mask->height, backdrop->width, backdrop->height);
    const int32_t slices = imf_slice_count(backdrop);
    if (slices != 1 && slices != imf_slice_count(mask))
        return imf_fail(job, IMF_ERR_USAGE,
                        "show=overlay cannot tell on which of the input's %d slices to draw, as "
                        "the mask has %d; name the image to draw on with redirect=",
                        slices, imf_slice_count(mask));
    return IMF_OK;
}

imf_status plan_particle_image(const imf_job *job, imf_plan *plan)
{
    const particles_params *p = job->params;
    plan->output = p->show == SHOW_MASK ? IMF_OUTPUT_MASK : IMF_OUTPUT_VALUES;
    plan->out->type = p->show == SHOW_COUNT_MASK ? IMF_U16 : IMF_U8;
    plan->out->colors = p->show == SHOW_OVERLAY ? 3 : 1;
    return p->show == SHOW_OVERLAY ? check_backdrop(job) : IMF_OK;
}

static imf_status draw_overlay(const imf_job *job, const particle_set *set)
{
    imf_buffer image;
    imf_status status = imf_fetch(job, backdrop_of(job), job->slice, &image, NULL);
    if (status != IMF_OK)
        return status;
    const imf_buffer extremes = alloc_zeroed(job, IMF_U32, 2);
    if (image.type != IMF_U8)
        imf_launch(job, "extremes", imf_over(image), image, extremes);
    status = imf_launch(job, "draw_backdrop", imf_over(job->dst), image, extremes, job->dst);
    if (set->found.object_count == 0)
        return status;
    const imf_buffer numbers = imf_upload(job, IMF_U32, set->numbers, set->found.object_count);
    return imf_launch(job, "draw_outlines", over_items(set->found.run_count), set->found.runs,
                      numbers, set->bits, job->dst);
}

imf_status draw_particle_image(const imf_job *job, particle_set *set)
{
    const particles_params *p = job->params;
    if (p->show == SHOW_OVERLAY)
        return draw_overlay(job, set);

    const imf_status status = imf_fill(job, job->dst, 0);
    if (set->found.object_count == 0)
        return status;
    const uint32_t first_saturated = p->show == SHOW_MASK ? 1 : UINT16_MAX;
    for (int32_t i = 0; i < set->found.object_count; i++)
        if (set->numbers[i] >= first_saturated)
            set->numbers[i] = (uint32_t)imf_white(job->dst.type);
    const imf_buffer values = imf_upload(job, IMF_U32, set->numbers, set->found.object_count);
    return imf_launch(job, "paint_objects", over_items(set->found.run_count), set->found.runs,
                      values, job->dst);
}
