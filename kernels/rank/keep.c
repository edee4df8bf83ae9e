/* Kernels that put back pixels which a filter should not have changed. */
#include <imgfilter/kernel.h>

IMF_POINT_KERNEL(keep_unselected, (imf_src, src), (imf_dst, dst), (imf_src_u8, mask))
{
    if (!IMF_AT(mask, x, y, 0))
        imf_put_raw(dst, x, y, z, imf_get_raw(src, x, y, z));
}

/* `dst` holds the medians. `sign` is -1 if outliers are bright, and 1 if they are dark. */
IMF_POINT_KERNEL(keep_inliers, (imf_src, src), (imf_dst, dst), (float, sign), (float, threshold))
{
    const imf_src medians = {dst.data,   dst.pitch, dst.stride, dst.width,
                             dst.height, dst.depth, dst.type};
    const uint32_t own = imf_get_raw(src, x, y, z), median = imf_get_raw(medians, x, y, z);
    const bool far = sign * imf_get(src, x, y, z) + threshold < sign * imf_get(medians, x, y, z);
    imf_put_raw(dst, x, y, z, far ? median : own);
}
