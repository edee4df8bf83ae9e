#include <imgfilter/kernel.h>

IMF_POINT_KERNEL(keep_unselected, (imf_src, src), (imf_dst, dst), (imf_src_u8, mask))
{
    if (!IMF_AT(mask, x, y, 0))
        imf_put_raw(dst, x, y, z, imf_get_raw(src, x, y, z));
}
