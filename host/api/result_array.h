/* An array that the library has made, with its description and its memory. */
#ifndef API_RESULT_ARRAY_H
#define API_RESULT_ARRAY_H

#include "api/axes.h"
#include "api/context.h"

typedef struct result_array {
    imgfilter_array array;
    atomic_int references;
    image_info info;
    axes axes;
    int64_t strides[AXIS_COUNT];
    char letters[AXIS_COUNT + 1];
    arena memory;

    block *pixels; /* NULL until it has been given some */
    imgfilter_context *context;
    workspace *workspace;
    unsigned generation;
} result_array;

/* `input` is as for axes_of_result. The array starts with one reference. */
result_array *result_array_new(const image_info *info, const axes *input,
                               imgfilter_context *context, workspace *w, error *err);

/* Hands over a block of the workspace's, in which the samples have these strides in bytes. */
void result_array_set_pixels(result_array *r, block *pixels, const device *on,
                             const int64_t strides[AXIS_COUNT]);

/* One for each channel. */
bool result_array_set_ranges(result_array *r, const display_range *ranges, error *err);

static inline const image_info *result_array_info(const imgfilter_array *array)
{
    return &((const result_array *)array)->info;
}

#endif
