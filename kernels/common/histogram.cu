#include "histogram.h"
#include "vectors.h"

IMF_FN int first_bin(imf_tile tile, imf_src src, int group)
{
    return src.depth == 1 ? tile.z * group : 0;
}

/* Counts the samples of one vector that lie in the tile, the mask and the tile's group of bins. */
template <bool SCALED, bool WHOLE>
IMF_FN void count_vector(imf_tile tile, imf_src src, imf_src_u8 mask, binning bins, int group,
                         int x, int y)
{
    const int length = VECTOR_BYTES / imf_type_size(src.type);
    const sample_vector vector = load_vector(src, x, y, 0, length);
    IMF_UNROLL
    for (int i = 0; i < VECTOR_BYTES; i++) {
        if (i >= length)
            break;
        if (!WHOLE &&
            (x + i < tile.x0 || x + i >= tile.x1 || (mask.data && !IMF_AT(mask, x + i, y, 0))))
            continue;
        const uint32_t raw = vector_sample(vector, src.type, i);
        const uint32_t bin = SCALED ? scaled_bin(bins, src.type, raw) : raw;
        const uint32_t place = src.type == IMF_U8 ? bin : bin - first_bin(tile, src, group);
        if (src.type == IMF_U8 || place < (uint32_t)group)
            atomicAdd((uint32_t *)tile.scratch + place, 1);
    }
}

template <bool SCALED>
IMF_FN void count_tile(imf_tile tile, imf_src src, imf_src_u8 mask, binning bins, int group)
{
    const int length = VECTOR_BYTES / imf_type_size(src.type);
    const int first_x = (tile.x0 / length + threadIdx.x) * length;
    for (int y = tile.y0 + threadIdx.y; y < tile.y1; y += blockDim.y) {
        for (int x = first_x; x < tile.x1; x += blockDim.x * length) {
            if (!mask.data && x >= tile.x0 && x + length <= tile.x1)
                count_vector<SCALED, true>(tile, src, mask, bins, group, x, y);
            else
                count_vector<SCALED, false>(tile, src, mask, bins, group, x, y);
        }
    }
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
