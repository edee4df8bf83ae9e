/* Makes the surface that the paraboloid slides under, and subtracts what is left of it. */
#include "surface.h"

IMF_POINT_KERNEL(paraboloid_start, (imf_src, src), (imf_dst_f32, surface), (float, sign))
{
    IMF_AT(surface, x, y, z) = sign * imf_get(src, x, y, z);
}

IMF_FN float greatest_across(imf_window window, int dy, float sign)
{
    return imf_maxf(imf_maxf(sign * imf_near(window, 0, dy), sign * imf_near(window, -1, dy)),
                    sign * imf_near(window, 1, dy));
}

/* The greatest of 3 x 3 pixels, which removes dust, and what each of its two steps added. */
IMF_WINDOW_KERNEL(paraboloid_raise, (imf_dst_f32, raised), (imf_dst_f32, rises_across),
                  (imf_dst_f32, rises_down), (float, sign))
{
    const float across = greatest_across(window, 0, sign);
    const float greatest = imf_maxf(imf_maxf(across, greatest_across(window, -1, sign)),
                                    greatest_across(window, 1, sign));
    IMF_AT(raised, x, y, z) = greatest;
    IMF_AT(rises_across, x, y, z) = across - sign * imf_near(window, 0, 0);
    IMF_AT(rises_down, x, y, z) = greatest - across;
}

IMF_FN float smooth_across(imf_window window, int dy)
{
    return smooth_three(imf_near(window, -1, dy), imf_near(window, 0, dy), imf_near(window, 1, dy));
}

IMF_WINDOW_KERNEL(paraboloid_smooth, (imf_dst_f32, surface))
{
    IMF_AT(surface, x, y, z) =
        smooth_three(smooth_across(window, -1), smooth_across(window, 0), smooth_across(window, 1));
}

IMF_POINT_KERNEL(paraboloid_subtract, (imf_src, src), (imf_dst, dst), (imf_src_f32, surface),
                 (const float *, rises), (surface_use, use))
{
    put_result(dst, x, y, z, imf_get(src, x, y, z), IMF_AT(surface, x, y, z) - rises[z], use);
}
