#include <imgfilter/kernel.h>

IMF_KERNEL(add_to, (imf_src_u16, src), (imf_dst_u16, sum))
{
    IMF_AT(sum, x, y, z) += IMF_AT(src, x, y, z);
}

/* Plane z of dst lies at z + offset in src. */
IMF_KERNEL(sum_along_z, (imf_src_u16, src), (imf_dst_u16, dst), (int, offset), (int, reach))
{
    uint16_t sum = 0;
    for (int at = imf_max(z + offset - reach, 0); at <= z + offset + reach && at < src.depth; at++)
        sum += IMF_AT(src, x, y, at);
    IMF_AT(dst, x, y, z) = sum;
}
