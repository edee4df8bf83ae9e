/* The CPU's medians of radius 1 and 2, the commonest. Their samples fit in vector registers, which
 * is quicker than the scratch memory of network.h. A kernel that meets NaN sets `nan_seen`. */
#ifndef KERNELS_RANK_SMALL_DISC_H
#define KERNELS_RANK_SMALL_DISC_H

#include "median.h"

enum { RADIUS_1_SAMPLES = 9, RADIUS_2_SAMPLES = 21 };

/* The scratch memory holds SMALL_DISC_SIDE rows of keys, this many bytes apart. */
enum { SMALL_DISC_SIDE = 5, SMALL_DISC_PITCH = 4096 + 64 };

#define MEDIAN_SMALL_DISC                                                                          \
    median_small_disc, IMF_BLOCK(1, 1), IMF_TILE(64, 16), (imf_src, src), (imf_dst, dst),          \
        (int, samples), (uint32_t *, nan_seen)

#endif
