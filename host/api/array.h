/* Checks a caller's array, and describes it as an image. */
#ifndef API_ARRAY_H
#define API_ARRAY_H

#include "api/axes.h"

typedef struct checked_array {
    image_info info;
    axes axes;
    array_part whole;
    int32_t device, gpu;
} checked_array;

/* All that `out` points to, except the pixels, is copied to `memory`. */
bool array_check(checked_array *out, const imgfilter_array *given, arena *memory, error *err);

/* All of a dense array at `data`, whose elements are the image's samples. */
array_part array_dense(const axes *a, const imf_image *shape, void *data);

/* Whether the array's samples lie just as these planes would have them. */
bool array_has_layout(const array_part *array, const axes *a, const imf_buffer *planes);

#endif
