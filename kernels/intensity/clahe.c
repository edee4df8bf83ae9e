/* The kernels that every way of equalizing needs. */
#include "clahe_histogram.h"

/* For a GPU, over the lanes of a warp and the counts that clipping can leave over: a bit for each
 * of the lane's bins that then gets one more. Its bins go to the four bytes in turn. */
IMF_KERNEL(clahe_spreads, (uint32_t *, spreads), (int, bins))
{
    const int size = padded_bins(bins) / GPU_WARP_SIZE, step = y ? spread_step(bins, y) : 1;
    uint32_t bits = 0;
    for (int i = 0, bin = x * size; y && i < size && bin < bins; i++, bin++)
        bits |= (uint32_t)(bin % step == step / 2) << (i % 4 * 8 + i / 4);
    spreads[y * GPU_WARP_SIZE + x] = bits;
}

/* Scales the samples as their level was; 8-bit RGB has one plane of levels for each slice. Those of
 * 16 or 32 bits are taken from `low`, the start of the display range. The sums that cancel are
 * Fiji's, and round as they do. */
IMF_POINT_KERNEL(clahe_scale, (imf_src, src), (imf_dst, dst), (imf_src_u8, levels),
                 (imf_src_u8, equalized), (float, low))
{
    const int plane = levels.depth < src.depth ? z / 3 : z;
    const int level = IMF_LOAD_(&IMF_AT(levels, x, y, plane));
    const int raised = IMF_LOAD_(&IMF_AT(equalized, x, y, plane));
    const float gain = (float)(raised * (level != 0) + (level == 0)) / (float)imf_max(level, 1);
    const float v = imf_get(src, x, y, z);
    imf_put(dst, x, y, z,
            src.type == IMF_U8 ? v * (1 + (gain - 1)) : gain * (v - low) + low - v + v);
}
