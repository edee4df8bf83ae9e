/* The weights with which ImageJ shrinks an axis, laid out as geometry/average.h describes. */
#ifndef PLUGINS_GEOMETRY_AVERAGE_TABLE_H
#define PLUGINS_GEOMETRY_AVERAGE_TABLE_H

#include "sampling.h"

typedef struct average_table {
    imf_buffer spans;
    int32_t taps;
} average_table;

/* Allocates a table with room for `targets` pixels. A failure sticks to the job. */
average_table new_average_table(const imf_job *job, resize_axis axis, int interpolation,
                                int targets);

/* Fills a table for some targets, and returns the source pixels that they read. The spans count
 * from the first of those. An axis that does not shrink gets weights that copy its pixels. */
interval fill_average_table(const imf_job *job, const average_table *table, resize_axis axis,
                            int interpolation, interval targets);

#endif
