/* PNG's row filters, which store each byte as its difference from a prediction. */
#ifndef KERNELS_CODEC_PNG_FILTERS_H
#define KERNELS_CODEC_PNG_FILTERS_H

#include <imgfilter/kernel.h>

enum { FILTER_NONE, FILTER_SUB, FILTER_UP, FILTER_AVERAGE, FILTER_PAETH, FILTER_COUNT };

IMF_FN int distance_between(int a, int b)
{
    return a > b ? a - b : b - a;
}

/* Whichever neighbour is nearest to left + up - corner. */
IMF_FN int paeth(int left, int up, int corner)
{
    const int from_left = distance_between(up, corner), from_up = distance_between(left, corner);
    const int from_corner = distance_between(left + up, 2 * corner);
    if (from_left <= from_up && from_left <= from_corner)
        return left;
    return from_up <= from_corner ? up : corner;
}

#endif
