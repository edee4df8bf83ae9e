/* Filters that write over part of an image, as ImageJ's Filler, Clipboard and ScaleBar do. */
#include "filters.h"

IMF_PLUGIN("1.0", &clear_filter, &clear_outside_filter, &fill_filter, &paste_filter,
           &scale_bar_filter);
