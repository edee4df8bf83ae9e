/* Filters that move pixels or change their number. Each filter's file names its ImageJ class.
 * resizing.h scales planes, mapping.h turns and shifts them, and alpha.h takes their alpha along.
 */
#include "filters.h"

IMF_PLUGIN("1.1", &resize_filter, &crop_filter, &flip_filter, &rotate_filter, &scale_filter,
           &rotate_by_filter, &translate_filter, &bin_filter, &canvas_size_filter, &montage_filter);
