/* Without position, pixels of one colour always share a cluster. A photograph has far fewer
 * colours than pixels, so steps over a weighted list of them find the same centres sooner. */
#ifndef PLUGINS_KMEANS_COLOR_LIST_H
#define PLUGINS_KMEANS_COLOR_LIST_H

#include "points.h"

/* Whether the pixels of an image that `m` is fitted to can be listed, and that is likely to pay.
 * The answer is the same on every device. */
bool worth_listing(const model *m, int64_t pixels, int iterations);

imf_status list_colors(const point_set *pixels, point_set *list);

#endif
