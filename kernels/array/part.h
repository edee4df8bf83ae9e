/* Where the samples of a caller's array lie, for the kernels that copy it to and from planes. */
#ifndef ARRAY_PART_H
#define ARRAY_PART_H

#include <imgfilter/types.h>

/* How an element becomes a sample. */
enum {
    ELEMENT_SAME,
    ELEMENT_BOOL,
    ELEMENT_INT8,
    ELEMENT_INT16,
    ELEMENT_FLOAT16,
    ELEMENT_BFLOAT16,
    /* array_read_wide takes these. */
    ELEMENT_INT32,
    ELEMENT_UINT32,
    ELEMENT_INT64,
    ELEMENT_UINT64,
};

enum { AXIS_T, AXIS_Z, AXIS_C, AXIS_S, AXIS_Y, AXIS_X, AXIS_COUNT };

/* An item of the kernels for whole rows stores this many bytes in each of this many rows. */
enum { CHUNK_BYTES = 16, ITEM_ROWS = 2 };

/* Some slices of an array. The address is a number because the memory is not the host's to check.
 */
typedef struct array_part {
    int64_t address;
    int64_t strides[AXIS_COUNT]; /* in bytes */
    int32_t channels, depth;     /* of the whole array */
    int32_t first, step;         /* the slices */
    int32_t planes;              /* of each slice */
    int32_t element;
} array_part;

/* The first sample of a pixel in the part's n-th slice. */
IMF_ANYWHERE_ char *array_pixel(const array_part *part, int x, int y, int n)
{
    const int index = part->first + n * part->step, place = index / part->channels;
    const int64_t offset = index % part->channels * part->strides[AXIS_C] +
                           place % part->depth * part->strides[AXIS_Z] +
                           place / part->depth * part->strides[AXIS_T] + y * part->strides[AXIS_Y] +
                           x * part->strides[AXIS_X];
    return (char *)(part->address + offset); /* NOLINT(performance-no-int-to-ptr) */
}

#endif
