/* Walks down strips, keeping the rows under the kernel as floats. */
#include "convolve.h"
#include "float_rows_cpu.h"

/* The outputs whose sums stay in registers together. */
enum { FLOAT_BLOCK = 64, DOUBLE_BLOCK = 32 };

/* Defines a function for a block of outputs at `x`; rows[i] lies under kernel row i. */
#define DEFINE_CONVOLVE_BLOCK(name, Sum, count)                                                    \
    IMF_FN void name(float *out, const float *const *rows, int x, const float *weights,            \
                     convolution kernel, imf_type type)                                            \
    {                                                                                              \
        Sum sums[count] = {0};                                                                     \
        for (int row = 0; row < kernel.height; row++) {                                            \
            const float *pixels = rows[row] + x;                                                   \
            for (int column = 0; column < kernel.width; column++, pixels++, weights++) {           \
                if (!weight_matters(type, *weights))                                               \
                    continue;                                                                      \
                for (int i = 0; i < (count); i++)                                                  \
                    sums[i] += pixels[i] * *weights;                                               \
            }                                                                                      \
        }                                                                                          \
        for (int i = 0; i < (count); i++)                                                          \
            out[x + i] = (float)(sums[i] * kernel.scale);                                          \
    }

DEFINE_CONVOLVE_BLOCK(convolve_in_floats, float, FLOAT_BLOCK)
DEFINE_CONVOLVE_BLOCK(convolve_in_doubles, double, DOUBLE_BLOCK)

IMF_FN void convolve_strip(bool avx2, imf_tile tile, int left, imf_src src, imf_dst dst,
                           const float *weights, convolution kernel)
{
    const int count = imf_min(CONVOLVE_STRIP, tile.x1 - left), half = kernel.height / 2;
    const int pitch = ((count + FLOAT_BLOCK - 1) & -FLOAT_BLOCK) + kernel.width - 1;
    const imf_type type = src.type; /* a constant, which a pointer to `src` would hide */
    _Alignas(64) float out[CONVOLVE_STRIP];

    /* The ring twice over, so that it can be read in order from any slot. */
    float *ring = tile.scratch;
    const float *rows[2 * CONVOLVE_MAX_SIDE];
    for (int i = 0; i < kernel.height; i++)
        rows[i] = rows[kernel.height + i] = ring + i * pitch;

    int slot = 0;
    for (int y = tile.y0 - half; y < tile.y1 + half; y++) {
        prefetch_row(IMF_ROW(src, imf_clamp(y + 2, 0, src.height - 1), tile.z), src.type, left,
                     count);
        load_floats(avx2, ring + slot * pitch, &src, left - kernel.width / 2, pitch,
                    imf_clamp(y, 0, src.height - 1), tile.z, OUTSIDE_CLAMPED);
        slot = slot + 1 < kernel.height ? slot + 1 : 0;
        if (y - half < tile.y0)
            continue;
        prefetch_row(IMF_ROW(dst, y - half, tile.z), dst.type, left, count);
        const float *const *under = rows + slot;
        if (type != IMF_F32 && kernel.fits_float) {
            for (int x = 0; x < count; x += FLOAT_BLOCK)
                convolve_in_floats(out, under, x, weights, kernel, type);
        } else {
            for (int x = 0; x < count; x += DOUBLE_BLOCK)
                convolve_in_doubles(out, under, x, weights, kernel, type);
        }
        store_floats(avx2, &dst, left, count, y - half, tile.z, out);
    }
}

IMF_TUNED_KERNEL(CONVOLVE)
{
    for (int left = tile.x0; left < tile.x1; left += CONVOLVE_STRIP)
        convolve_strip(avx2, tile, left, src, dst, weights, kernel);
}
