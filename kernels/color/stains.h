/* What color-deconvolution gives its kernels. */
#ifndef KERNELS_COLOR_STAINS_H
#define KERNELS_COLOR_STAINS_H

#include <imgfilter/kernel.h>

/* How much each colour's density weighs in the amount of each stain. */
typedef struct stain_weights {
    double of[3][3]; /* by stain and colour */
} stain_weights;

/* A table has a factor for each stain, colour and sample. The product of a pixel's three is the
 * share of light that the stain lets through. */
enum { STAIN_FACTORS = 3 * 3 * 256 };

/* A stain's level is also 255 times 2 to the power of the sum, over the colours, of
 * weight * log2((sample + 1) / 255). In floats that is wrong by less than `error` levels. */
typedef struct stain_estimate {
    float weights[3][3];
    float error[3];
} stain_estimate;

IMF_FN stain_estimate stain_estimate_of(const stain_weights *exact)
{
    stain_estimate estimate;
    for (int stain = 0; stain < 3; stain++) {
        /* A logarithm of up to 8 is wrong by 1.2e-6, and four roundings add 1.9e-6 for each unit of
         * weight. 255 ln 2 times their sum is under 6e-4. */
        double error = 2e-4;
        for (int color = 0; color < 3; color++) {
            estimate.weights[stain][color] = (float)exact->of[stain][color];
            error += 6e-4 * fabs(exact->of[stain][color]);
        }
        estimate.error[stain] = (float)error;
    }
    return estimate;
}

#endif
