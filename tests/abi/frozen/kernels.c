#include <imgfilter/kernel.h>

IMF_KERNEL(blend, (imf_src, src), (imf_src, other), (imf_dst, dst), (const float *, terms),
           (int, sign))
{
    const float mixed = imf_get(src, x, y, z) * terms[0] + sign * imf_get(other, x, y, z);
    imf_put(dst, x, y, z, mixed + terms[1]);
}

IMF_TUNED_KERNEL(add_up, IMF_BLOCK(1, 1), IMF_TILE(8, 8), (imf_src, src), (uint32_t *, total))
{
    uint32_t sum = 0;
    for (int y = tile.y0; y < tile.y1; y++)
        for (int x = tile.x0; x < tile.x1; x++)
            sum += imf_get_raw(src, x, y, tile.z);
    imf_atomic_add(total, sum);
}
