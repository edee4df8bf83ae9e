/* The whole blur of a small sigma. A block blurs its rows and their margin into shared memory, and
 * then the columns there. */
#include "gaussian_line_gpu.h"

/* Fills `count` shared rows with the image's from `top` on, blurred. */
IMF_FN void blur_rows_into(float *shared, imf_tile tile, imf_src src, const gaussian_taps &taps,
                           int top, int count)
{
    const unsigned runs = GAUSSIAN_DIRECT_WIDTH / ROW_RUN;
    const int column = threadIdx.x % runs * ROW_RUN, x = tile.x0 + column;
    if (x >= tile.x1)
        return;
    for (int row = threadIdx.x / runs; row < count; row += GAUSSIAN_DIRECT_THREADS / runs) {
        const int y = top + row;
        float *to = shared + row * GAUSSIAN_DIRECT_PITCH + column;
        float sums[ROW_RUN][1];
        if (y < 0 || y >= src.height) {
            const float zeros[ROW_RUN][1] = {};
            store_row_run(to, zeros);
            continue;
        }
        const char *start =
            (const char *)IMF_ROW(src, y, tile.z) + (int64_t)x * imf_type_size(src.type);
        blur_run(sums, chunked_row<true>{start, src.type, -x, src.width - x}, taps, x, src.width);
        store_row_run(to, sums);
    }
}

/* `shared` is at the row `top`. */
IMF_FN void blur_columns_from(const float *shared, imf_tile tile, imf_src src, imf_dst dst,
                              const gaussian_taps &taps, float unsharp, int top, int bottom)
{
    const unsigned pairs = GAUSSIAN_DIRECT_WIDTH / 2;
    const int column = threadIdx.x % pairs * 2, x = tile.x0 + column;
    if (x >= tile.x1)
        return;
    for (int y = top + threadIdx.x / pairs * COLUMN_RUN; y < bottom;
         y += GAUSSIAN_DIRECT_THREADS / pairs * COLUMN_RUN) {
        const shared_columns<GAUSSIAN_DIRECT_PITCH> columns = {
            shared + (y - top) * GAUSSIAN_DIRECT_PITCH + column};
        float sums[COLUMN_RUN][2];
        blur_run(sums, columns, taps, y, src.height);
        store_column_run(sums, src, dst, x, y, tile.z, 1, top, bottom, unsharp);
    }
}

IMF_TUNED_KERNEL(GAUSSIAN_DIRECT)
{
    float *shared = (float *)tile.scratch;
    const int top = area.y + tile.y0 * band, rows = imf_min(band, area.y + area.height - top);
    const int radius = taps.radius;
    blur_rows_into(shared, tile, src, taps, top - radius, rows + 2 * radius);
    __syncthreads();
    blur_columns_from(shared + radius * GAUSSIAN_DIRECT_PITCH, tile, src, dst, taps, unsharp, top,
                      top + rows);
}
