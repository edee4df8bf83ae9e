/* The rank filters, written as simply as they can be. */
#ifndef FILTERS_PLAIN_RANK_H
#define FILTERS_PLAIN_RANK_H

#include "plain_image.h"

typedef enum rank_kind { MEAN, VARIANCE, MINIMUM, MAXIMUM, MEDIAN, OUTLIERS, RANK_KINDS } rank_kind;

typedef struct rank_step {
    rank_kind kind;
    double radius;
    float threshold;
    bool dark;
} rank_step;

/* Filters `area` of `in` into `out`, and leaves the rest of `out` as it is. */
void plain_rank(plain_plane in, plain_plane out, imf_rect area, rank_step step);

#endif
