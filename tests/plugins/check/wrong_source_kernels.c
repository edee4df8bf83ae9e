#include <imgfilter/kernel.h>

IMF_KERNEL(copy, (imf_src_u8, src), (imf_dst_u8, dst))
{
    const void *row = IMF_ROW(src, y, z);
    const uint8_t *samples = row; /* C allows this, and CUDA does not */
    IMF_AT(dst, x, y, z) = samples[x];
}
