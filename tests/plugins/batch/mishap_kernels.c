#include <imgfilter/kernel.h>

IMF_POINT_KERNEL(negate, (imf_src_u8, src), (imf_dst_u8, dst), (int64_t, stray_by))
{
    dst.data[y * dst.pitch + x + stray_by] = 255 - src.data[y * src.pitch + x];
}
