/* Weighs colours by their alpha for resizing, so that a transparent pixel adds no colour. */
#include <imgfilter/kernel.h>

/* Resizing leaves an opacity of 1 within this much of 1. */
#define OPAQUE_TOLERANCE 1e-5f

/* `weighted` has a plane for each colour, and then one for the opacity, from 0 to 1. */
IMF_POINT_KERNEL(multiply_by_alpha, (imf_src, colors), (imf_src, alpha), (imf_dst_f32, weighted))
{
    const float opacity = imf_get(alpha, x, y, 0) / imf_white(alpha.type);
    float value = opacity;
    if (z < colors.depth)
        value = opacity == 0 ? 0 : opacity * imf_get(colors, x, y, z);
    IMF_AT(weighted, x, y, z) = value;
}

/* `colors` holds the colours resized without weights, which are right, and ImageJ's to the bit,
 * wherever only opaque pixels went into them. They also stay where nothing can be seen. */
IMF_KERNEL(divide_by_alpha, (imf_src_f32, weighted), (imf_dst, colors))
{
    const float opacity = IMF_AT(weighted, x, y, colors.depth);
    if (opacity > 0 && fabsf(opacity - 1) > OPAQUE_TOLERANCE)
        imf_put(colors, x, y, z, IMF_AT(weighted, x, y, z) / opacity);
}
