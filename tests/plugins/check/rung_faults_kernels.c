#include <imgfilter/kernel.h>

IMF_TUNED_KERNEL(nudge, IMF_BLOCK(1, 1), IMF_TILE(8, 8), (imf_dst_u8, dst), (int, on_avx2),
                 (int, on_gpu))
{
#if IMF_GPU
    const int amount = on_gpu;
#else
    const int amount = avx2 ? on_avx2 : 0;
#endif
    for (int y = tile.y0; y < tile.y1; y++)
        for (int x = tile.x0; x < tile.x1; x++)
            IMF_AT(dst, x, y, 0) = (uint8_t)(100 + (x == 9 && y == 4 ? amount : 0));
}

IMF_KERNEL(stray_on_gpu, (imf_dst_u8, dst), (int64_t, offset))
{
    dst.data[IMF_GPU ? offset : 0] = 100;
}
