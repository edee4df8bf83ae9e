/* Filters that choose, reorder, join or project the slices of a stack, or describe them anew. Each
 * filter's file names its ImageJ class. Those that only rearrange slices copy no pixels. */
#include "filters.h"

IMF_PLUGIN("1.0", &channel_filter, &z_project_filter, &substack_filter, &concatenate_filter,
           &hyperstack_filter, &bleach_correction_filter, &set_scale_filter);
