#include "filters.h"

IMF_PLUGIN("1.0", &gaussian_filter, &gaussian_3d_filter, &unsharp_filter, &smooth_filter,
           &sharpen_filter, &edges_filter, &convolve_filter);
