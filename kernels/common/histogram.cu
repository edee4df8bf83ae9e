#include "histogram.h"
#include "region_gpu.h"

IMF_FN int first_bin(imf_tile tile, imf_src src, int group)
{
    return src.depth == 1 ? tile.z * group : 0;
}

template <bool SCALED>
IMF_FN void count_tile(imf_tile tile, imf_src src, imf_src_u8 mask, binning bins, int group)
{
    take_selected(tile, src, mask, 0, [&](uint32_t raw) {
        const uint32_t bin = SCALED ? scaled_bin(bins, src.type, raw) : raw;
        const uint32_t place = src.type == IMF_U8 ? bin : bin - first_bin(tile, src, group);
        if (src.type == IMF_U8 || place < (uint32_t)group)
            atomicAdd((uint32_t *)tile.scratch + place, 1);
    });
}

IMF_TUNED_KERNEL(HISTOGRAM)
{
    if (!masked)
        mask.data = nullptr;
    counts = enter_plane(tile, &src, counts);
    bins = resolve_binning(bins, src.type, counts);
    uint32_t *table = (uint32_t *)tile.scratch;
    const int thread = threadIdx.y * blockDim.x + threadIdx.x, threads = blockDim.x * blockDim.y;
    for (int bin = thread; bin < group; bin += threads)
        table[bin] = 0;
    __syncthreads();

    if (bins_are_scaled(bins, src.type))
        count_tile<true>(tile, src, mask, bins, group);
    else
        count_tile<false>(tile, src, mask, bins, group);
    __syncthreads();

    for (int bin = thread; bin < group; bin += threads)
        if (table[bin])
            imf_atomic_add64(&counts[first_bin(tile, src, group) + bin], table[bin]);
}
