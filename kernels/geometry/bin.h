/* What the kernels of the bin filter take. */
#ifndef KERNELS_GEOMETRY_BIN_H
#define KERNELS_GEOMETRY_BIN_H

#include "common/samples.h"
#include "common/slice_groups.h"

enum { BIN_MEAN, BIN_MEDIAN, BIN_MIN, BIN_MAX, BIN_SUM };

/* The samples that become one. */
typedef struct bin_shape {
    int32_t width, height;
    slice_groups slices;
} bin_shape;

enum { GREATEST_KEY = 0x7fffffff };

/* Positive floats are ordered as their bits are. Any other sample counts as 0. */
IMF_FN int positive_key(imf_type type, uint32_t raw)
{
    return type != IMF_F32 || imf_float_from_bits(raw) > 0 ? (int)raw : 0;
}

/* What one pass over a bin finds about a key: how many reach it, the least of those, and the
 * greatest of the others. */
typedef struct key_split {
    int64_t reaching;
    int above, below;
} key_split;

IMF_FN void split_key(key_split *split, int key, int middle)
{
    const int reaches = -(key >= middle);
    split->reaching -= reaches;
    split->above = imf_min(split->above, key | (~reaches & GREATEST_KEY));
    split->below = imf_max(split->below, key & ~reaches);
}

#endif
