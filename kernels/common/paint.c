/* Writes to rectangles that may start at any column. */
#include <imgfilter/kernel.h>

IMF_POINT_KERNEL(paint, (imf_dst, dst), (float, sample))
{
    imf_put(dst, x, y, z, sample);
}

/* Row y of `dst` is row top + y * step of `src`. */
IMF_POINT_KERNEL(copy_rows, (imf_src, src), (imf_dst, dst), (int, top), (int, step))
{
    imf_put_raw(dst, x, y, z, imf_get_raw(src, x, top + y * step, z));
}
