/* A flooded terrain as a byte for each pixel, laid out as terrain.h says. */
#ifndef KERNELS_BINARY_SEGMENT_H
#define KERNELS_BINARY_SEGMENT_H

enum {
    SEGMENT_BACKGROUND = 0, /* was not to be flooded */
    SEGMENT_LINE = 1,       /* was left between two segments */
    SEGMENT_FRAME = 2,
    SEGMENT_SET = 255,
};

#endif
