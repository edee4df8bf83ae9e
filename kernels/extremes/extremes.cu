#include "extremes.h"

IMF_TUNED_KERNEL(EXTREMES)
{
    __shared__ uint32_t block_keys[2];
    if (threadIdx.y == 0 && threadIdx.x < 2)
        block_keys[threadIdx.x] = 0;
    __syncthreads();

    float low = IMF_INFINITY, high = -IMF_INFINITY;
    for (int y = tile.y0 + threadIdx.y; y < tile.y1; y += 8) {
        IMF_UNROLL
        for (int i = 0; i < 16; i++) {
            const float v =
                imf_get(src, imf_min(tile.x0 + i * 32 + threadIdx.x, tile.x1 - 1), y, tile.z);
            low = imf_minf(low, v);
            high = imf_maxf(high, v);
        }
    }
    for (int step = 16; step; step /= 2) {
        low = imf_minf(low, __shfl_xor_sync(~0u, low, step));
        high = imf_maxf(high, __shfl_xor_sync(~0u, high, step));
    }
    if (threadIdx.x == 0)
        extremes_merge(block_keys, low, high);
    __syncthreads();
    if (threadIdx.y == 0 && threadIdx.x < 2)
        atomicMax(&keys[threadIdx.x], block_keys[threadIdx.x]);
}
