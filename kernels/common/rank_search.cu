#include "rank_search.h"
#include "region_gpu.h"

IMF_TUNED_KERNEL(COUNT_DIGITS)
{
    __shared__ uint32_t table[DIGIT_BINS];
    const int thread = threadIdx.y * blockDim.x + threadIdx.x, threads = blockDim.x * blockDim.y;
    for (int bin = thread; bin < DIGIT_BINS; bin += threads)
        table[bin] = 0;
    __syncthreads();

    if (!masked)
        mask.data = nullptr;
    const rank_search search = searches[tile.z];
    take_selected(tile, src, mask, tile.z, [&](uint32_t raw) {
        const uint32_t bin = digit_bin(src.type, raw, search.prefixes, shift);
        if (bin != NO_DIGIT_BIN)
            atomicAdd(&table[bin], 1);
    });
    __syncthreads();

    for (int bin = thread; bin < DIGIT_BINS; bin += threads)
        if (table[bin])
            imf_atomic_add64(&counts[(int64_t)tile.z * DIGIT_BINS + bin], table[bin]);
}
