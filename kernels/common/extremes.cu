/* Each thread finds the extremes of its samples. They are merged in the warp, then in the block,
 * and then in `keys`, which so takes few atomics. */
#include "extremes.h"
#include "samples.h"
#include "vectors.h"

/* For a tile whose rows are aligned and hold whole vectors. Rows past its end repeat the last. */
template <class Take> IMF_FN void take_vectors(imf_tile tile, imf_src src, Take take)
{
    constexpr int ROWS = EXTREMES_HEIGHT / 8;
    const int length = VECTOR_BYTES / imf_type_size(src.type);
    for (int x = tile.x0 + threadIdx.x * length; x < tile.x1; x += 32 * length) {
        sample_vector vectors[ROWS];
        IMF_UNROLL
        for (int row = 0; row < ROWS; row++)
            vectors[row] = load_vector(
                src, x, imf_min(tile.y0 + threadIdx.y + 8 * row, tile.y1 - 1), tile.z, length);
        IMF_UNROLL
        for (int i = 0; i < ROWS * VECTOR_BYTES; i++)
            if (i % VECTOR_BYTES < length)
                take(vector_sample(vectors[i / VECTOR_BYTES], src.type, i % VECTOR_BYTES));
    }
}

IMF_FN void merge_tile(imf_tile tile, imf_src src, uint32_t *keys)
{
    __shared__ uint32_t block_keys[2];
    if (threadIdx.y == 0 && threadIdx.x < 2)
        block_keys[threadIdx.x] = 0;
    __syncthreads();

    float low = IMF_INFINITY, high = -IMF_INFINITY;
    const auto take = [&](uint32_t raw) {
        low = imf_minf(low, sample_value(src.type, raw));
        high = imf_maxf(high, sample_value(src.type, raw));
    };
    const uintptr_t first =
        (uintptr_t)IMF_ROW(src, 0, tile.z) + (int64_t)tile.x0 * imf_type_size(src.type);
    const int row_bytes = (tile.x1 - tile.x0) * imf_type_size(src.type);
    if ((first | src.pitch | row_bytes) % VECTOR_BYTES == 0) {
        take_vectors(tile, src, take);
    } else {
        for (int y = tile.y0 + threadIdx.y; y < tile.y1; y += blockDim.y) {
            IMF_UNROLL
            for (int i = 0; i < EXTREMES_WIDTH; i += 32)
                take(imf_get_raw(src, imf_min(tile.x0 + i + threadIdx.x, tile.x1 - 1), y, tile.z));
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

IMF_TUNED_KERNEL(EXTREMES)
{
    merge_tile(tile, src, keys);
}

IMF_TUNED_KERNEL(PLANE_EXTREMES)
{
    merge_tile(tile, src, keys + tile.z * step);
}
