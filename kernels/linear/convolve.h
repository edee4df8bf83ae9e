/* Convolution as ImageJ does it: each product is rounded to a float, and they are added as doubles
 * in the order the kernel is written. The border is repeated outwards. */
#ifndef KERNELS_LINEAR_CONVOLVE_H
#define KERNELS_LINEAR_CONVOLVE_H

#include <imgfilter/kernel.h>

enum {
    CONVOLVE_MAX_SIDE = 255,
    CONVOLVE_TILE_WIDTH = 64,
    CONVOLVE_TILE_HEIGHT = 32,
    CONVOLVE_STRIP = 512, /* columns that the CPU does together */
};

typedef struct convolution {
    double scale;
    int32_t width, height;
    int32_t fits_float; /* no product or sum can round, so floats give the same result sooner */
    int32_t pass_rows;  /* of the kernel, for which a GPU block holds the pixels at one time */
} convolution;

/* A GPU block needs the pixels of a pass as floats, and the CPU a strip's for each kernel row. */
#define CONVOLVE                                                                                   \
    convolve, IMF_BLOCK(32, 8), IMF_TILE(CONVOLVE_TILE_WIDTH, CONVOLVE_TILE_HEIGHT),               \
        (imf_src, src), (imf_dst, dst), (const float *, weights), (convolution, kernel)

/* A zero weight matters only to a float pixel that is NaN or infinite. */
IMF_FN bool weight_matters(imf_type type, float weight)
{
    return type == IMF_F32 || weight != 0;
}

#endif
