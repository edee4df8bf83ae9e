/* Colour to gray, with ImageJ's default of equal weights. */
#include "map.h"

/* Plane z of the output comes of slice z. */
#define COLORS_OF(src)                                                                             \
    color_plane(src, 3 * tile.z), color_plane(src, 3 * tile.z + 1), color_plane(src, 3 * tile.z + 2)

/* A third of an integer is never near a tie, so one float division rounds as the doubles do. */
IMF_FN float mean_of_colors(imf_type type, const uint32_t in[3])
{
    if (type != IMF_F32)
        return (float)(int)(in[0] + in[1] + in[2]) / 3;
    const double third = 1.0 / 3;
    return (float)(sample_double(type, in[0]) * third + sample_double(type, in[1]) * third +
                   sample_double(type, in[2]) * third);
}

MAP_KERNEL(brightness, (imf_src, src), (imf_dst, dst))
{
    MAP(dst,
        src.type == IMF_F32 ? float_sample(mean_of_colors(src.type, in))
                            : (in[0] + in[1] + in[2] + 1) / 3,
        COLORS_OF(src));
}

MAP_KERNEL(unrounded_brightness, (imf_src, src), (imf_dst_f32, dst), (float, zero))
{
    MAP_TO(IMF_F32, dst, float_sample(mean_of_colors(src.type, in) - zero), COLORS_OF(src));
}
