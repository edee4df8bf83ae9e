#include "common/vectors.h"
#include "gamma.h"

IMF_TUNED_KERNEL(GAMMA_BYTES)
{
    constexpr int ACROSS = GAMMA_WIDTH / VECTOR_BYTES, DOWN = GAMMA_THREADS / ACROSS;
    constexpr int ROWS = GAMMA_HEIGHT / DOWN;
    __shared__ uint8_t table[GAMMA_THREADS];
    if (src.type != IMF_U8)
        return;

    /* The samples are on their way while the table is made. */
    const int x = tile.x0 + threadIdx.x % ACROSS * VECTOR_BYTES;
    const int first_y = tile.y0 + threadIdx.x / ACROSS;
    sample_vector loaded[ROWS];
    IMF_UNROLL
    for (int row = 0; row < ROWS; row++)
        if (x < tile.x1 && first_y + row * DOWN < tile.y1)
            loaded[row] = load_vector(src, x, first_y + row * DOWN, tile.z, VECTOR_BYTES);
    table[threadIdx.x] = (uint8_t)gamma_level(IMF_U8, threadIdx.x, exponent, 0, 255, 0);
    __syncthreads();

    IMF_UNROLL
    for (int row = 0; row < ROWS; row++) {
        if (x >= tile.x1 || first_y + row * DOWN >= tile.y1)
            return;
        sample_vector mapped = {};
        IMF_UNROLL
        for (int i = 0; i < VECTOR_BYTES; i++)
            add_to_vector(mapped, IMF_U8, i, table[vector_sample(loaded[row], IMF_U8, i)]);
        store_vector(dst, x, first_y + row * DOWN, tile.z, VECTOR_BYTES, mapped);
    }
}
