/* Finds each pixel's nearest labelled pixel exactly, along the columns and then along the rows.
 *
 * Along a line, a position p wants the source q with the least (p - q)^2 + cost(q). The first such
 * q never moves back as p moves on. So a few evenly spaced positions search all their reach, and
 * then those halfway between search only between their neighbours' answers, and so on. Each halving
 * reads the line about twice, whatever it holds. */
#ifndef KERNELS_BINARY_NEAREST_H
#define KERNELS_BINARY_NEAREST_H

#include <imgfilter/kernel.h>

/* Twice the square of this fits 32 bits. */
enum { GREATEST_REACH = 40000 };

/* A launch does the positions first, first + spacing, and so on. If `first` is not 0, those that
 * far to either side have been done. */
typedef struct nearest_pass {
    int32_t first, spacing;
    int32_t reach;    /* along a line */
    uint32_t too_far; /* the cost of no source, to which greater costs are lowered */
} nearest_pass;

#endif
