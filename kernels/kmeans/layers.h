/* To fit a whole stack, its pixels are gathered into one tall image of layers, each as large as a
 * slice. Each layer stands for an equal stretch of the stack, and each of its pixels comes from the
 * same place in a random slice of that stretch. With a layer for each slice, that is the stack. */
#ifndef KERNELS_KMEANS_LAYERS_H
#define KERNELS_KMEANS_LAYERS_H

#include <imgfilter/kernel.h>

typedef struct layering {
    imf_rect area;  /* of each slice, which lies at the top left of a layer */
    int32_t stride; /* rows from one layer to the next */
    int32_t layers, slices;
    uint64_t seed;
} layering;

#endif
