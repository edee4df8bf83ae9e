#include <imgfilter/kernel.h>

IMF_KERNEL(add_to, (imf_src_u8, src), (imf_dst_u8, sum))
{
    IMF_AT(sum, x, y, z) += IMF_AT(src, x, y, z);
}

/* Plane z of dst lies at z + offset in src. */
IMF_KERNEL(take_next, (imf_src_u8, src), (imf_dst_u8, dst), (int, offset))
{
    IMF_AT(dst, x, y, z) = IMF_AT(src, x, y, imf_min(z + offset + 1, src.depth - 1));
}

IMF_WINDOW_KERNEL(take_right, (imf_dst, dst))
{
    imf_put(dst, x, y, z, imf_near(window, 1, 0));
}
