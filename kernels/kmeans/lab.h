/* sRGB to CIELAB (D65), from operations that round alike on every device. */
#ifndef KERNELS_KMEANS_LAB_H
#define KERNELS_KMEANS_LAB_H

#include <imgfilter/kernel.h>

/* Float samples are clamped to this many times white, which keeps Lab below LAB_MAGNITUDE. */
#define LAB_MOST_WHITE 1e6f
#define LAB_MAGNITUDE  1e9

/* v^(-1/n) for a positive v and n of 3 or 5. A float's bits are nearly its logarithm, which gives
 * a guess within 5%; Newton's method then needs no division. */
IMF_FN float inverse_root(float v, int n)
{
    const float part = 1.0f / (float)n, bits_of_one = 1064866805.0f; /* less half the log's bow */
    const float bits = fmaf((float)(int32_t)imf_float_bits(v), -part, bits_of_one * (1 + part));
    const float share = v * -part;
    float root = imf_float_from_bits((uint32_t)(int32_t)bits);
    IMF_UNROLL
    for (int step = 0; step < 3; step++) {
        const float square = root * root;
        const float power = n == 3 ? square * root : square * square * root;
        root = fmaf(root, fmaf(share, power, part), root);
    }
    return root;
}

/* at_least and no_larger take a positive limit. They compare bits, which no compiler turns into a
 * branch. */

IMF_FN float at_least(float v, float limit)
{
    return imf_float_from_bits(imf_max((int)imf_float_bits(v), (int)imf_float_bits(limit)));
}

IMF_FN float no_larger(float v, float limit)
{
    const uint32_t bits = imf_float_bits(v), sign = bits & 0x80000000;
    return imf_float_from_bits(sign | imf_min((int)(bits ^ sign), (int)imf_float_bits(limit)));
}

/* sRGB's and Lab's curves are both straight below a knee. Adding that part to the rest needs no
 * branch. */

/* Undoes sRGB's gamma. White is 1. */
IMF_FN float linear_light(float encoded)
{
    const float knee = 0.04045f;
    const float v = no_larger(encoded, LAB_MOST_WHITE);
    const float above = at_least(v, knee), base = fmaf(above, 1 / 1.055f, 0.055f / 1.055f);
    const float root = base * inverse_root(base, 5); /* its cube is base^2.4 */
    return fmaf(v - above, 1 / 12.92f, root * root * root);
}

IMF_FN float lab_curve(float v)
{
    const float knee = 216.0f / 24389;
    const float above = at_least(v, knee), root = inverse_root(above, 3);
    return fmaf(v - above, 841.0f / 108, above * root * root);
}

IMF_FN float lightness_of_gray(float gray)
{
    return fmaf(lab_curve(linear_light(gray)), 116, -16);
}

typedef struct lab_color {
    float l, a, b;
} lab_color;

IMF_FN lab_color lab_of_rgb(float red, float green, float blue)
{
    const float r = linear_light(red), g = linear_light(green), b = linear_light(blue);
    /* X, Y and Z, each divided by that of white. */
    const float x = lab_curve(fmaf(0.4339499f, r, fmaf(0.3762098f, g, 0.1898403f * b)));
    const float y = lab_curve(fmaf(0.2126729f, r, fmaf(0.7151521f, g, 0.0721750f * b)));
    const float z = lab_curve(fmaf(0.0177566f, r, fmaf(0.1094680f, g, 0.8727754f * b)));
    const lab_color lab = {fmaf(y, 116, -16), 500 * (x - y), 200 * (y - z)};
    return lab;
}

#endif
