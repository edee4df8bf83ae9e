/* The curve of gamma for integer samples. */
#ifndef KERNELS_POINT_GAMMA_H
#define KERNELS_POINT_GAMMA_H

#include "common/samples.h"

enum { GAMMA_THREADS = 256, GAMMA_WIDTH = 512, GAMMA_HEIGHT = 64 };

/* Each block makes its own table, which takes less time than launching a kernel for it. Launch it
 * over whole rows of aligned buffers. */
#define GAMMA_BYTES                                                                                \
    gamma_bytes, IMF_BLOCK(GAMMA_THREADS, 1), IMF_TILE(GAMMA_WIDTH, GAMMA_HEIGHT), (imf_src, src), \
        (imf_dst, dst), (double, exponent)

/* The curve runs from the sample `low` to `low + span`. */
IMF_FN uint32_t gamma_level(imf_type type, int sample, double exponent, double low, double span,
                            int zero)
{
    const double curve = imf_exp(exponent * imf_log((sample - low) / span));
    const int level = imf_trunc(curve * span + (low - zero));
    return integer_sample(type, span <= 0 ? sample - zero : level, zero);
}

#endif
