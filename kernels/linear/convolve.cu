/* A block copies the pixels under its tile into shared memory, for as many of the kernel's rows as
 * fit at a time. Each thread keeps the sums of a few outputs, so one weight serves them all. */
#include "convolve.h"

enum { THREAD_COLUMNS = CONVOLVE_TILE_WIDTH / 32, THREAD_ROWS = CONVOLVE_TILE_HEIGHT / 8 };

/* Floats are used only where nothing rounds, so fusing changes nothing. */
IMF_FN void add_product(float &sum, float pixel, float weight)
{
    sum = fmaf(pixel, weight, sum);
}

IMF_FN void add_product(double &sum, float pixel, float weight)
{
    sum += pixel * weight;
}

/* `area` may reach outside the image. */
IMF_FN void stage_pixels(float *shared, imf_src src, imf_rect area, int z)
{
    for (int column = threadIdx.x; column < area.width; column += 32) {
        const int x = imf_clamp(area.x + column, 0, src.width - 1);
#pragma unroll 4
        for (int row = threadIdx.y; row < area.height; row += 8)
            shared[row * area.width + column] =
                imf_get(src, x, imf_clamp(area.y + row, 0, src.height - 1), z);
    }
}

template <class Sum>
IMF_FN void add_kernel_row(Sum (&sums)[THREAD_ROWS][THREAD_COLUMNS], const float *pixels, int pitch,
                           const float *weights, int count, imf_type type)
{
    for (int i = 0; i < count; i++) {
        const float weight = __ldg(weights + i);
        if (!weight_matters(type, weight))
            continue;
        IMF_UNROLL
        for (int row = 0; row < THREAD_ROWS; row++) {
            IMF_UNROLL
            for (int column = 0; column < THREAD_COLUMNS; column++)
                add_product(sums[row][column], pixels[row * pitch + column * 32 + i], weight);
        }
    }
}

template <class Sum>
IMF_FN void convolve_tile(imf_tile tile, imf_src src, imf_dst dst, const float *weights,
                          convolution kernel)
{
    float *shared = (float *)tile.scratch;
    const int pitch = CONVOLVE_TILE_WIDTH + kernel.width - 1;
    Sum sums[THREAD_ROWS][THREAD_COLUMNS] = {};
    for (int first = 0; first < kernel.height; first += kernel.pass_rows) {
        const int rows = imf_min(kernel.pass_rows, kernel.height - first);
        const imf_rect area = {tile.x0 - kernel.width / 2, tile.y0 - kernel.height / 2 + first,
                               pitch, CONVOLVE_TILE_HEIGHT + rows - 1};
        __syncthreads();
        stage_pixels(shared, src, area, tile.z);
        __syncthreads();
        for (int row = 0; row < rows; row++)
            add_kernel_row(sums, shared + (threadIdx.y * THREAD_ROWS + row) * pitch + threadIdx.x,
                           pitch, weights + (first + row) * kernel.width, kernel.width, src.type);
    }
    IMF_UNROLL
    for (int row = 0; row < THREAD_ROWS; row++) {
        IMF_UNROLL
        for (int column = 0; column < THREAD_COLUMNS; column++) {
            const int x = tile.x0 + column * 32 + threadIdx.x;
            const int y = tile.y0 + threadIdx.y * THREAD_ROWS + row;
            if (x < tile.x1 && y < tile.y1)
                imf_put(dst, x, y, tile.z, (float)(sums[row][column] * kernel.scale));
        }
    }
}

IMF_TUNED_KERNEL(CONVOLVE)
{
    if (src.type != IMF_F32 && kernel.fits_float)
        convolve_tile<float>(tile, src, dst, weights, kernel);
    else
        convolve_tile<double>(tile, src, dst, weights, kernel);
}
