/* Refusals, mostly for setup(), of images whose samples would give a number with no meaning. */
#ifndef PLUGINS_COMMON_REFUSALS_H
#define PLUGINS_COMMON_REFUSALS_H

#include <imgfilter/plugin.h>

/* For a filter that thresholds `image`, or takes it as a mask. */
static inline imf_status check_palette_decided(const imf_job *job, const imf_image *image)
{
    if (!(image->flags & IMF_IMAGE_UNDECIDED_PALETTE))
        return IMF_OK;
    return imf_fail(job, IMF_ERR_USAGE,
                    "%s has a palette, so it may hold labels or a picture; say which with "
                    "the option 'palette', which is indices or colors",
                    image == job->in ? "the file" : "the image to measure");
}

/* For a filter that measures the intensity of `image`. 8-bit colour is measured as its brightness,
 * as in ImageJ. Deeper colour usually holds three dyes, whose average means nothing. */
static inline imf_status check_measurable(const imf_job *job, const imf_image *image)
{
    if (image->colors == 1 || image->type == IMF_U8)
        return check_palette_decided(job, image);
    const char *depth = image->type == IMF_U16 ? "16-bit" : "float";
    if (image == job->in)
        return imf_fail(job, IMF_ERR_USAGE,
                        "the image is %s colour, which is measured one channel at a time; add "
                        "'channel index=1' before it",
                        depth);
    return imf_fail(job, IMF_ERR_USAGE,
                    "the image to measure is %s colour, which is measured one channel at a time; "
                    "name one, as in redirect=@input:1",
                    depth);
}

/* For run(): refuses labels of `image` that floats may have rounded together, given the greatest.
 */
static inline imf_status check_labels_are_exact(const imf_job *job, const imf_image *image,
                                                double greatest)
{
    if (!(image->flags & IMF_IMAGE_WIDE_INTEGERS) || greatest < IMF_EXACT_INTEGER_LIMIT)
        return IMF_OK;
    return imf_fail(job, IMF_ERR_USAGE,
                    "the labels go up to %.0f, and from %d on neighbouring numbers cannot be told "
                    "apart; number the objects from 1 without gaps",
                    greatest, IMF_EXACT_INTEGER_LIMIT);
}

#endif
