/* Takes the brightness out of 8-bit RGB, and puts another back, by way of 8-bit hue and saturation.
 */
#include "common/hsb.h"

IMF_POINT_KERNEL(take_brightness, (imf_src_u8, rgb), (imf_dst_u8, brightness))
{
    IMF_AT(brightness, x, y, z) = (uint8_t)brightness_byte(
        IMF_AT(rgb, x, y, 3 * z), IMF_AT(rgb, x, y, 3 * z + 1), IMF_AT(rgb, x, y, 3 * z + 2));
}

/* Gives `rgb`, whose first plane holds a brightness, the hue and saturation of `original`. */
IMF_KERNEL(restore_color, (imf_src_u8, original), (imf_dst_u8, rgb))
{
    const float red = IMF_AT(original, x, y, 3 * z), green = IMF_AT(original, x, y, 3 * z + 1);
    const float blue = IMF_AT(original, x, y, 3 * z + 2);
    const float saturation = (float)saturation_byte(red, green, blue) / 255;
    const float hue = (float)hue_byte(red, green, blue) / 255;
    const float value = (float)IMF_AT(rgb, x, y, 3 * z) / 255;
    IMF_UNROLL
    for (int color = 0; color < 3; color++)
        IMF_AT(rgb, x, y, 3 * z + color) = (uint8_t)color_of_hsb(hue, saturation, value, color);
}
