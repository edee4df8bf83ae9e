#include <imgfilter/kernel.h>

/* A row of the spectrum holds the real and imaginary parts of frequencies 0 to width / 2. cuFFT
 * leaves the division by the number of pixels to its caller. */
IMF_KERNEL(damp, (imf_dst_f32, spectrum), (int, width), (float, period))
{
    const int height = spectrum.height, column = x / 2, row = imf_min(y, height - y);
    const float u = (float)column / (float)width, v = (float)row / (float)height;
    const float gain = imf_expf(-0.5f * period * period * (u * u + v * v));
    IMF_AT(spectrum, x, y, z) *= gain / ((float)width * (float)height);
}
