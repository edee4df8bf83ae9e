/* The names that users give to types of image, and whether two images can share their samples. */
#ifndef PLUGINS_COMMON_IMAGE_TYPES_H
#define PLUGINS_COMMON_IMAGE_TYPES_H

#include "integers.h"

#include <string.h>

#define TYPE_CHOICES "gray8|gray16|gray32|rgb|rgb16|rgb32|rgb8"

/* Gives `image` the type that has this index in TYPE_CHOICES. */
static inline void set_chosen_type(imf_image *image, int32_t choice)
{
    static const struct {
        imf_type type;
        int32_t colors;
    } types[] = {{IMF_U8, 1},  {IMF_U16, 1}, {IMF_F32, 1}, {IMF_U8, 3},
                 {IMF_U16, 3}, {IMF_F32, 3}, {IMF_U8, 3}};
    image->type = types[choice].type;
    image->colors = types[choice].colors;
}

/* Returns what `convert type=` calls the image's type. */
static inline const char *type_name(const imf_image *image)
{
    static const char *const names[2][3] = {{"gray8", "gray16", "gray32"},
                                            {"rgb8", "rgb16", "rgb32"}};
    return names[image->colors > 1][image->type - IMF_U8];
}

static inline bool has_same_values(const imf_image *a, const imf_image *b)
{
    if (!a->values || !b->values)
        return a->values == b->values && zero_sample(a) == zero_sample(b);
    return memcmp(a->values, b->values, value_count(a->type) * sizeof *a->values) == 0;
}

/* For the setup() of a filter whose output holds samples of both its input and `other`, which is
 * its parameter `name`. They must stand for the same values in both. */
static inline imf_status check_same_type(const imf_job *job, const imf_image *other,
                                         const char *name)
{
    const imf_image *in = job->in;
    if (other->type != in->type || other->colors != in->colors)
        return imf_fail(job, IMF_ERR_USAGE,
                        "%s= is %s, but the image at this step is %s; convert one of them", name,
                        type_name(other), type_name(in));
    if (!has_same_values(in, other))
        return imf_fail(job, IMF_ERR_USAGE,
                        "%s= and the image at this step differ in sign or in intensity "
                        "calibration; give both 'convert type=gray32'",
                        name);
    return IMF_OK;
}

#endif
