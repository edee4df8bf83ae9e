#include <imgfilter/kernel.h>

/* Row y of `dst` is row top + y * step of `src`, from right to left. */
IMF_POINT_KERNEL(reverse_rows, (imf_src, src), (imf_dst, dst), (int, top), (int, step))
{
    imf_put_raw(dst, x, y, z, imf_get_raw(src, src.width - 1 - x, top + y * step, z));
}
