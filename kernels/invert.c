#include <imgfilter/kernel.h>

IMF_POINT_KERNEL(invert, (imf_src, src), (imf_dst, dst), (float, low), (float, high))
{
    if (src.type == IMF_F32)
        imf_put(dst, x, y, z, high - (imf_get(src, x, y, z) - low));
    else
        imf_put_raw(dst, x, y, z, (int)(low + high) - imf_get_raw(src, x, y, z));
}
