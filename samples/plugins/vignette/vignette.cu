/* An ordinary CUDA kernel, which knows nothing of imgfilter. */
#include <math.h>

extern "C" __global__ void vignette(const float *in, float *out, int width, int height,
                                    float strength)
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;
    const float dx = (x + 0.5f) / width - 0.5f, dy = (y + 0.5f) / height - 0.5f;
    const size_t i = (size_t)y * width + x;
    out[i] = in[i] * (1 - strength * sqrtf(2 * (dx * dx + dy * dy)));
}
