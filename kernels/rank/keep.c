/* Kernels that join a filter's input with its result so far. */
#include "common/map.h"

IMF_POINT_KERNEL(keep_unselected, (imf_src, src), (imf_dst, dst), (imf_src_u8, mask))
{
    if (!IMF_AT(mask, x, y, 0))
        imf_put_raw(dst, x, y, z, imf_get_raw(src, x, y, z));
}

/* `dst` holds the medians. `sign` is -1 if outliers are bright, and 1 if they are dark. */
IMF_POINT_KERNEL(keep_inliers, (imf_src, src), (imf_dst, dst), (float, sign), (float, threshold))
{
    const imf_src medians = PLANES_AS(dst.type, dst);
    const uint32_t own = imf_get_raw(src, x, y, z), median = imf_get_raw(medians, x, y, z);
    const bool far = sign * imf_get(src, x, y, z) + threshold < sign * imf_get(medians, x, y, z);
    imf_put_raw(dst, x, y, z, far ? median : own);
}

/* `dst` holds the background. One that `is_high` becomes the greatest integer, or in floats 0. */
IMF_POINT_KERNEL(keep_difference, (imf_src, src), (imf_dst, dst), (int, is_high))
{
    const imf_src background = PLANES_AS(dst.type, dst);
    if (dst.type == IMF_F32) {
        imf_put(dst, x, y, z, imf_get(src, x, y, z) - imf_get(background, x, y, z));
        return;
    }
    const uint32_t difference = imf_get_raw(src, x, y, z) - imf_get_raw(background, x, y, z);
    imf_put_raw(dst, x, y, z, difference + (is_high ? greatest_sample(dst.type) : 0));
}
