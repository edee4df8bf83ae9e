/* Planes that hold groups of slices in turn, where each group becomes one slice of the output. */
#ifndef KERNELS_COMMON_SLICE_GROUPS_H
#define KERNELS_COMMON_SLICE_GROUPS_H

#include <imgfilter/kernel.h>

typedef struct slice_groups {
    int32_t size; /* in slices */
    int32_t colors;
} slice_groups;

/* Returns the first plane that goes into plane z of the output. The others are `colors` apart. */
IMF_FN int first_plane_for(slice_groups groups, int z)
{
    return z + z / groups.colors * (groups.size - 1) * groups.colors;
}

#endif
