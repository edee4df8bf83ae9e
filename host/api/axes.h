/* The names and the order of an array's dimensions. */
#ifndef API_AXES_H
#define API_AXES_H

#include "array/part.h"
#include "image/info.h"

/* Each dimension of an array, from the slowest: its AXIS_ and its length. */
typedef struct axes {
    int count;
    int names[AXIS_COUNT];
    int64_t lengths[AXIS_COUNT];
} axes;

/* Reads and checks an array's `axes` and `shape`. */
bool axes_parse(axes *a, const imgfilter_array *array, error *err);

/* 1 for an axis that the array lacks. */
int64_t axes_length(const axes *a, int name);

/* The axes of an image that was made from an array with those of `input`, or from a file if `input`
 * is NULL. */
axes axes_of_result(const imf_image *shape, const axes *input);

char axis_letter(int name);

#endif
