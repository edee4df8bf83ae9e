/* The last columns of every table, which place a row's slice in its hyperstack. */
#ifndef FILES_PLACE_COLUMNS_H
#define FILES_PLACE_COLUMNS_H

#include "graph/chain.h"

#include <string.h>

enum { PLACE_COLUMN_COUNT = 3 };

/* NULL if the step has a column of that name itself. */
static inline const char *place_column_name(const chain_step *step, int column)
{
    static const char *const names[PLACE_COLUMN_COUNT] = {"Channel", "Plane", "Frame"};
    for (int32_t i = 0; i < step->column_count; i++)
        if (strcmp(step->columns[i].name, names[column]) == 0)
            return NULL;
    return names[column];
}

/* Counts from 1, for a slice whose index counts from 0. */
static inline int32_t place_column_value(const imf_image *shape, int32_t index, int column)
{
    const imf_position at = imf_position_of(shape, index);
    const int32_t places[PLACE_COLUMN_COUNT] = {at.channel, at.z, at.frame};
    return places[column] + 1;
}

#endif
