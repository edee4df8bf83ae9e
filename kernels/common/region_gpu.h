/* For GPU kernels: goes through the samples of a tile that a mask selects, a vector at a time. */
#ifndef KERNELS_COMMON_REGION_GPU_H
#define KERNELS_COMMON_REGION_GPU_H

#include "vectors.h"

template <bool WHOLE, class Take>
IMF_FN void take_from_vector(imf_tile tile, imf_src src, imf_src_u8 mask, int x, int y, int z,
                             Take take)
{
    const int length = VECTOR_BYTES / imf_type_size(src.type);
    const sample_vector vector = load_vector(src, x, y, z, length);
    const uint8_t *inside = !WHOLE && mask.data ? &IMF_AT(mask, x, y % mask.height, 0) : nullptr;
    IMF_UNROLL
    for (int i = 0; i < VECTOR_BYTES; i++) {
        if (i >= length)
            break;
        if (WHOLE || (x + i >= tile.x0 && x + i < tile.x1 && (!inside || inside[i])))
            take(vector_sample(vector, src.type, i));
    }
}

/* Calls `take` with the raw samples of plane z that fall to this thread. The rows of src are
 * aligned. A mask with no data selects all, and one with fewer rows than src is repeated. */
template <class Take>
IMF_FN void take_selected(imf_tile tile, imf_src src, imf_src_u8 mask, int z, Take take)
{
    const int length = VECTOR_BYTES / imf_type_size(src.type);
    const int first_x = (tile.x0 / length + threadIdx.x) * length;
    for (int y = tile.y0 + threadIdx.y; y < tile.y1; y += blockDim.y) {
        for (int x = first_x; x < tile.x1; x += blockDim.x * length) {
            if (!mask.data && x >= tile.x0 && x + length <= tile.x1)
                take_from_vector<true>(tile, src, mask, x, y, z, take);
            else
                take_from_vector<false>(tile, src, mask, x, y, z, take);
        }
    }
}

#endif
