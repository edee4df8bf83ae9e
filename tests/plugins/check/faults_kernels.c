#include <imgfilter/kernel.h>

IMF_KERNEL(copy, (imf_src, src), (imf_dst, dst))
{
    imf_put_raw(dst, x, y, z, imf_get_raw(src, x, y, z));
}

IMF_KERNEL(copy_all_but_one, (imf_src, src), (imf_dst, dst))
{
    if (x != 70 || y != 50)
        imf_put_raw(dst, x, y, z, imf_get_raw(src, x, y, z));
}

IMF_KERNEL(write_at, (imf_dst_u8, dst), (int, column), (int, row))
{
    IMF_AT(dst, column, row, 0) = 1;
}

IMF_KERNEL(spoil_input, (imf_src_u8, src))
{
    ((uint8_t *)IMF_ROW(src, src.height / 2, 0))[src.width / 2] ^= 0xff;
}

IMF_KERNEL(add_row_below, (imf_src, src), (imf_dst, dst))
{
    imf_put(dst, x, y, z, (imf_get(src, x, y, z) + imf_get(src, x, y + 1, z)) / 2);
}

IMF_KERNEL(write_far_away, (imf_dst_u8, dst))
{
    dst.data[(int64_t)1 << 46] = 1;
}
