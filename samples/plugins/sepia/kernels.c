#include <imgfilter/kernel.h>

/* Runs for every (x, y) of each colour z, on the GPU or the CPU, and for any sample type. */
IMF_KERNEL(tint, (imf_src, src), (imf_dst, dst), (float, amount))
{
    const int step = src.depth == 3; /* a gray image has one plane for all three colours */
    const float gray = 0.299f * imf_get(src, x, y, 0) + 0.587f * imf_get(src, x, y, step) +
                       0.114f * imf_get(src, x, y, 2 * step);
    const float tinted = gray * (z == 0 ? 1.15f : z == 1 ? 0.98f : 0.72f);
    const float original = imf_get(src, x, y, z * step);
    imf_put(dst, x, y, z, original + amount * (tinted - original));
}
