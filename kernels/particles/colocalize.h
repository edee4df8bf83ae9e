/* What two images have in common on a set of pixels. Each run is summed by itself, about its own
 * means, and the host merges the runs in order. So nothing cancels, and every device agrees. */
#ifndef KERNELS_PARTICLES_COLOCALIZE_H
#define KERNELS_PARTICLES_COLOCALIZE_H

#include <imgfilter/kernel.h>

/* The two images may differ in type, so each is passed as bytes, with this. */
typedef struct channel_rule {
    double threshold;
    imf_type type;
    float zero; /* the sample that stands for 0 */
} channel_rule;

/* Over the pixels where both images are finite. Each array has an element for each image. */
typedef struct pair_sums {
    double count, means[2];
    double squares[2], products; /* of the differences from the means */
    double above[2];             /* the values that are above their threshold */
    double shared[2];            /* those of them where the other image is above its own */
} pair_sums;

#endif
