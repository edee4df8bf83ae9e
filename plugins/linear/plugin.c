/* Filters that take a weighted sum of each pixel's neighbours: ImageJ's GaussianBlur,
 * GaussianBlur3D, UnsharpMask and Convolver, and the 3 x 3 stencils of its ImageProcessor. */
#include "filters.h"

IMF_PLUGIN("1.0", &gaussian_filter, &gaussian_3d_filter, &unsharp_filter, &smooth_filter,
           &sharpen_filter, &edges_filter, &convolve_filter);
