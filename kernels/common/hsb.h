/* 8-bit RGB to and from hue, saturation and brightness, rounded as ImageJ rounds them. */
#ifndef KERNELS_COMMON_HSB_H
#define KERNELS_COMMON_HSB_H

#include <imgfilter/kernel.h>

IMF_FN int to_byte(float fraction)
{
#if IMF_GPU
    /* Adding 2^23 toward zero leaves the exact product's whole part in the low bits. */
    return (int)(imf_float_bits(__fmaf_rz(fraction, 255, 0x1p23f)) & 255);
#else
    return (int)((double)fraction * 255);
#endif
}

/* Returns a / b for a whole `b` up to 255. Such a quotient is never close to halfway between two
 * floats, so one correction of a rough one rounds as division does. */
IMF_FN float over_byte(float a, float b)
{
#if IMF_GPU
    float inverse;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(b));
    const float rough = a * inverse;
    return fmaf(fmaf(-rough, b, a), inverse, rough);
#else
    return a / b;
#endif
}

IMF_FN float greatest_of(float red, float green, float blue)
{
    return IMF_GPU ? fmaxf(fmaxf(red, green), blue) : imf_maxf(imf_maxf(red, green), blue);
}

IMF_FN float least_of(float red, float green, float blue)
{
    return IMF_GPU ? fminf(fminf(red, green), blue) : imf_minf(imf_minf(red, green), blue);
}

/* A choice that the compiler cannot turn into a branch, which would stop it vectorising. */
IMF_FN float pick(bool first, float a, float b)
{
    const uint32_t mask = -(uint32_t)first;
    return imf_float_from_bits((imf_float_bits(a) & mask) | (imf_float_bits(b) & ~mask));
}

IMF_FN int hue_byte(float red, float green, float blue)
{
    const float most = greatest_of(red, green, blue);
    const float spread = most - least_of(red, green, blue);
    /* The two colours after the greatest, in the order red, green, blue. */
    const float next = pick(red == most, green, pick(green == most, blue, red));
    const float last = pick(red == most, blue, pick(green == most, red, green));
    const float start = pick(red == most, 0, pick(green == most, 2, 4));
    const float hue =
        over_byte(start + over_byte(most - last, spread) - over_byte(most - next, spread), 6);
    return to_byte(pick(spread == 0, 0, hue + pick(hue < 0, 1, 0)));
}

IMF_FN int saturation_byte(float red, float green, float blue)
{
    const float most = greatest_of(red, green, blue);
    const float spread = most - least_of(red, green, blue);
    return to_byte(over_byte(spread, pick(most == 0, 1, most)));
}

IMF_FN int brightness_byte(float red, float green, float blue)
{
    return to_byte(over_byte(greatest_of(red, green, blue), 255));
}

/* Returns red, green or blue, for `color` 0, 1 or 2. The other arguments run from 0 to 1. */
IMF_FN int color_of_hsb(float hue, float saturation, float value, int color)
{
    const float angle = (hue - (float)(int)hue) * 6;
    const int sector = (int)angle;
    const float along = angle - (float)sector;
    const float least = value * (1 - saturation);
    const float falling = value * (1 - saturation * along);
    const float rising = value * (1 - saturation * (1 - along));
    /* Green and blue follow red's course round the hue circle, each two sectors later. */
    const int lagged = sector - 2 * color, phase = lagged < 0 ? lagged + 6 : lagged;
    const float changing = pick(phase == 1, falling, pick(phase == 4, rising, value));
    return (int)(pick(phase >> 1 == 1, least, changing) * 255 + 0.5f);
}

#endif
