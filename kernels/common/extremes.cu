/* Each thread finds the extremes of its samples. They are merged in the warp, then in the block,
 * and then in `keys`, which so takes few atomics. */
#include "extremes.h"
#include "vectors.h"
#include "warp.h"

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

template <class Take> IMF_FN void take_samples(imf_tile tile, imf_src src, Take take)
{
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
}

/* Returns the tile's two keys, in shared memory. */
IMF_FN const uint32_t *find_keys(imf_tile tile, imf_src src)
{
    __shared__ uint32_t block_keys[2];
    if (threadIdx.y == 0 && threadIdx.x < 2)
        block_keys[threadIdx.x] = 0;
    __syncthreads();

    float low = IMF_INFINITY, high = -IMF_INFINITY;
    if (src.type == IMF_F32) {
        take_samples(tile, src, [&](uint32_t raw) {
            low = fminf(low, imf_float_from_bits(raw));
            high = fmaxf(high, imf_float_from_bits(raw));
        });
    } else {
        uint32_t least = ~0u, greatest = 0;
        take_samples(tile, src, [&](uint32_t raw) {
            least = min(least, raw);
            greatest = max(greatest, raw);
        });
        low = (float)least;
        high = (float)greatest;
    }
    const uint32_t low_key = warp_max(low <= high ? ~ordered_key(low) : 0);
    const uint32_t high_key = warp_max(low <= high ? ordered_key(high) : 0);
    if (threadIdx.x < 2)
        atomicMax(&block_keys[threadIdx.x], threadIdx.x ? high_key : low_key);
    __syncthreads();
    return block_keys;
}

IMF_FN void merge_tile(imf_tile tile, imf_src src, uint32_t *keys)
{
    const uint32_t *found = find_keys(tile, src);
    if (threadIdx.y == 0 && threadIdx.x < 2)
        atomicMax(&keys[threadIdx.x], found[threadIdx.x]);
}

IMF_TUNED_KERNEL(EXTREMES)
{
    merge_tile(tile, src, keys);
}

IMF_TUNED_KERNEL(PLANE_EXTREMES)
{
    merge_tile(tile, src, keys + tile.z * step);
}

/* The planes are read from their end. The cache holds that from the kernel that wrote them, and is
 * left with their start for the kernel that reads them next. */
IMF_TUNED_KERNEL(PARTIAL_EXTREMES)
{
    imf_tile mirrored = tile;
    mirrored.y0 = src.height - tile.y1;
    mirrored.y1 = src.height - tile.y0;
    mirrored.z = src.depth - 1 - tile.z;
    const uint32_t *found = find_keys(mirrored, src);
    const int64_t place = extremes_tiles_before(src.width, src.height, tile.x0, tile.y0, tile.z);
    if (threadIdx.y == 0 && threadIdx.x < 2)
        keys[2 * place + threadIdx.x] = found[threadIdx.x];
}
