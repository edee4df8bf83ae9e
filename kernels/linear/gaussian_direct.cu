/* A block blurs its rows and their margin into shared memory, and then the columns there. */
#include "gaussian_line_gpu.h"

/* The row `y` of an image, counted from column `x`, with zeros outside. */
struct image_row {
    imf_src src;
    int x, y, z;
    uint4 last; /* masks the padding out of a chunk that the row ends within */

    __device__ __forceinline__ imf_type type() const
    {
        return src.type;
    }
    __device__ __forceinline__ float at(int offset, int) const
    {
        return imf_get(src, x + offset, y, z);
    }
    __device__ __forceinline__ uint4 chunk(int offset) const
    {
        const int size = imf_type_size(src.type);
        const char *start = (const char *)IMF_ROW(src, y, z) + (int64_t)x * size;
        const uint4 *from = (const uint4 *)(start + offset * size);
        uint4 bytes = {};
        if (offset < 0 ? x >= -offset : src.width - x > offset)
            bytes = __ldg(from);
        if (offset >= 0 && src.width - x < offset + 16 / size)
            bytes =
                make_uint4(bytes.x & last.x, bytes.y & last.y, bytes.z & last.z, bytes.w & last.w);
        return bytes;
    }
};

IMF_FN uint32_t low_bytes(int count)
{
    return __funnelshift_lc(~0u, 0, imf_max(count, 0) * 8);
}

/* Fills `count` shared rows with the image's from `top` on, blurred. */
IMF_FN void blur_rows_into(float *shared, imf_tile tile, imf_src src, const gaussian_taps &taps,
                           int top, int count)
{
    const int runs = GAUSSIAN_TILE_WIDTH / ROW_RUN, thread = threadIdx.y * 32 + threadIdx.x;
    const int column = thread % runs * ROW_RUN, x = tile.x0 + column;
    if (x >= tile.x1)
        return;
    const int rest = src.width % 16 * imf_type_size(src.type) % 16;
    const uint4 last = {low_bytes(rest), low_bytes(rest - 4), low_bytes(rest - 8),
                        low_bytes(rest - 12)};
    for (int row = thread / runs; row < count; row += 32 * GAUSSIAN_DIRECT_WARPS / runs) {
        const int y = top + row;
        float *to = shared + row * GAUSSIAN_SHARED_PITCH + column;
        if (y >= 0 && y < src.height) {
            float sums[ROW_RUN][1];
            blur_run<GAUSSIAN_MAX_RADIUS>(sums, chunked_row<image_row>{{src, x, y, tile.z, last}},
                                          taps, x, src.width);
            store_row_run(to, sums);
        } else {
            const float zeros[ROW_RUN][1] = {};
            store_row_run(to, zeros);
        }
    }
}

/* `shared` is at the row `top`. */
IMF_FN void blur_columns_from(const float *shared, imf_tile tile, imf_src src, imf_dst dst,
                              const gaussian_taps &taps, float unsharp, int top, int bottom)
{
    const int x = tile.x0 + 2 * threadIdx.x;
    if (x >= tile.x1)
        return;
    for (int y = top + threadIdx.y * COLUMN_RUN; y < bottom;
         y += GAUSSIAN_DIRECT_WARPS * COLUMN_RUN) {
        const shared_columns columns = {shared + (y - top) * GAUSSIAN_SHARED_PITCH +
                                        2 * threadIdx.x};
        float sums[COLUMN_RUN][2];
        blur_run<GAUSSIAN_MAX_RADIUS>(sums, columns, taps, y, src.height);
        store_column_run(sums, src, dst, x, y, tile.z, 1, top, bottom, unsharp);
    }
}

IMF_TUNED_KERNEL(GAUSSIAN_DIRECT)
{
    float *shared = (float *)tile.scratch;
    const int top = area.y + tile.y0 * band, rows = imf_min(band, area.y + area.height - top);
    share_beyond(taps);
    __syncthreads();
    blur_rows_into(shared, tile, src, taps, top - taps.radius, rows + 2 * taps.radius);
    __syncthreads();
    blur_columns_from(shared + taps.radius * GAUSSIAN_SHARED_PITCH, tile, src, dst, taps, unsharp,
                      top, top + rows);
}
