/* 8-bit RGB to and from 8-bit hue, saturation and brightness, rounded as ImageJ rounds them. */
#include <imgfilter/kernel.h>

IMF_FN int to_byte(float fraction)
{
    return (int)((double)fraction * 255);
}

/* A choice that the compiler cannot turn into a branch, which would stop it vectorising. */
IMF_FN float pick(bool first, float a, float b)
{
    const uint32_t mask = -(uint32_t)first;
    return imf_float_from_bits((imf_float_bits(a) & mask) | (imf_float_bits(b) & ~mask));
}

IMF_FN float hue_of(float red, float green, float blue, float most, float spread)
{
    const float r = (most - red) / spread, g = (most - green) / spread, b = (most - blue) / spread;
    const float hue = pick(red == most, b - g, pick(green == most, 2 + r - b, 4 + g - r)) / 6;
    return pick(spread == 0, 0, hue + pick(hue < 0, 1, 0));
}

IMF_POINT_KERNEL(take_brightness, (imf_src_u8, rgb), (imf_dst_u8, brightness))
{
    const int most =
        imf_max(imf_max(IMF_AT(rgb, x, y, 0), IMF_AT(rgb, x, y, 1)), IMF_AT(rgb, x, y, 2));
    IMF_AT(brightness, x, y, 0) = (uint8_t)to_byte((float)most / 255);
}

/* Gives `rgb`, whose first plane holds a brightness, the hue and saturation of `original`. */
IMF_KERNEL(restore_color, (imf_src_u8, original), (imf_dst_u8, rgb))
{
    const float red = IMF_AT(original, x, y, 0), green = IMF_AT(original, x, y, 1);
    const float blue = IMF_AT(original, x, y, 2);
    const float most = imf_maxf(imf_maxf(red, green), blue);
    const float spread = most - imf_minf(imf_minf(red, green), blue);
    const float saturation = (float)to_byte(spread / pick(most == 0, 1, most)) / 255;
    const float hue = (float)to_byte(hue_of(red, green, blue, most, spread)) / 255;
    const float value = (float)IMF_AT(rgb, x, y, 0) / 255;

    const float angle = (hue - (float)(int)hue) * 6;
    const int sector = (int)angle;
    const float along = angle - (float)sector;
    const float least = value * (1 - saturation);
    const float falling = value * (1 - saturation * along);
    const float rising = value * (1 - saturation * (1 - along));
    IMF_UNROLL
    for (int color = 0; color < 3; color++) {
        /* Green and blue follow red's course round the hue circle, each two sectors later. */
        const int lagged = sector - 2 * color, phase = lagged < 0 ? lagged + 6 : lagged;
        const float changing = pick(phase == 1, falling, pick(phase == 4, rising, value));
        const float level = pick(phase >> 1 == 1, least, changing);
        IMF_AT(rgb, x, y, color) = (uint8_t)(int)(level * 255 + 0.5f);
    }
}
