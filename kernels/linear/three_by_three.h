/* ImageJ's fixed 3 x 3 filters. The border is repeated outwards. */
#ifndef KERNELS_LINEAR_THREE_BY_THREE_H
#define KERNELS_LINEAR_THREE_BY_THREE_H

#include <imgfilter/kernel.h>

enum {
    STENCIL_SMOOTH,
    STENCIL_SHARPEN,
    STENCIL_SHARPEN_RGB, /* truncates instead of rounding, and keeps the outermost pixels */
    STENCIL_EDGES,
};

enum { STENCIL_THREAD_ROWS = 8 };

#define THREE_BY_THREE                                                                             \
    three_by_three, IMF_BLOCK(128, 1), IMF_TILE(128, STENCIL_THREAD_ROWS), (imf_src, src),         \
        (imf_dst, dst), (int, stencil)

/* Three raw samples of a row. */
typedef struct triple {
    uint32_t left, middle, right;
} triple;

IMF_FN triple load_triple(imf_src src, int left, int x, int right, int y, int z)
{
    const triple samples = {imf_get_raw(src, left, y, z), imf_get_raw(src, x, y, z),
                            imf_get_raw(src, right, y, z)};
    return samples;
}

/* The root of u * u + w * w, truncated. */
IMF_FN int whole_hypotenuse(imf_type type, int u, int w)
{
    const float root = sqrtf((float)u * (float)u + (float)w * (float)w);
    if (type == IMF_U8)
        return (int)root;

    /* The squares of 16-bit samples are too long for a float, so the nearest whole number may be
     * one too high. The remainder is small, and so survives wrapping around. */
    const uint32_t nearest = (uint32_t)(int)(root + 0.5f);
    const uint32_t remainder =
        (uint32_t)u * (uint32_t)u + (uint32_t)w * (uint32_t)w - nearest * nearest;
    return (int)(nearest - (remainder >> 31));
}

IMF_FN int integer_stencil(int stencil, imf_type type, triple above, triple centre, triple below)
{
    const int a = above.left, b = above.middle, c = above.right;
    const int d = centre.left, e = centre.middle, f = centre.right;
    const int g = below.left, h = below.middle, i = below.right;
    const int white = type == IMF_U8 ? 255 : 65535;
    const int sum = (a + b + c) + (d + e + f) + (g + h + i);
    if (stencil == STENCIL_SMOOTH) /* the narrower division fits twice as many in a vector */
        return type == IMF_U8 ? (uint16_t)(sum + 4) / 9 : (int)((float)(sum + 4) * (1.0f / 9));
    if (stencil == STENCIL_EDGES)
        return imf_min(white, whole_hypotenuse(type, (a + 2 * b + c) - (g + 2 * h + i),
                                               (a - c) + 2 * (d - f) + (g - i)));
    return imf_clamp((13 * e - sum + (stencil == STENCIL_SHARPEN ? 2 : 0)) >> 2, 0, white);
}

IMF_FN float float_stencil(int stencil, triple above, triple centre, triple below)
{
    const float a = imf_float_from_bits(above.left), b = imf_float_from_bits(above.middle),
                c = imf_float_from_bits(above.right), d = imf_float_from_bits(centre.left),
                e = imf_float_from_bits(centre.middle), f = imf_float_from_bits(centre.right),
                g = imf_float_from_bits(below.left), h = imf_float_from_bits(below.middle),
                i = imf_float_from_bits(below.right);
    if (stencil == STENCIL_SMOOTH)
        return (a + b + c + d + e + f + g + h + i) * 0.11111111f;
    if (stencil == STENCIL_EDGES) {
        const float u = a + 2 * b + c - g - 2 * h - i, w = a + 2 * d + g - c - 2 * f - i;
        return sqrtf(u * u + w * w);
    }
    return (-a - b - c - d + 12 * e - f - g - h - i) * 0.25f;
}

IMF_FN void put_stencil(imf_dst dst, int x, int y, int z, bool at_border, int stencil, triple above,
                        triple centre, triple below)
{
    if (dst.type == IMF_F32)
        imf_put(dst, x, y, z, float_stencil(stencil, above, centre, below));
    else if (stencil == STENCIL_SHARPEN_RGB && at_border)
        imf_put_raw(dst, x, y, z, centre.middle);
    else
        imf_put_raw(dst, x, y, z, integer_stencil(stencil, dst.type, above, centre, below));
}

/* Calls apply(tile, src, dst, stencil) with a constant stencil, so that each has its own loop. */
#define WITH_CONSTANT_STENCIL(apply)                                                               \
    if (stencil == STENCIL_SMOOTH)                                                                 \
        apply(tile, src, dst, STENCIL_SMOOTH);                                                     \
    else if (stencil == STENCIL_EDGES)                                                             \
        apply(tile, src, dst, STENCIL_EDGES);                                                      \
    else if (stencil == STENCIL_SHARPEN_RGB && src.type == IMF_U8)                                 \
        apply(tile, src, dst, STENCIL_SHARPEN_RGB);                                                \
    else                                                                                           \
        apply(tile, src, dst, STENCIL_SHARPEN)

#endif
