#include <imgfilter/kernel.h>

IMF_KERNEL(scale, (imf_src, src), (imf_dst, dst), (const float *, gains), (float, offset))
{
    imf_put(dst, x, y, z, imf_get(src, x, y, z) * gains[z] + offset);
}

#if IMF_GPU

extern "C" __global__ void plain_fill(uint8_t *out, int count)
{
    out[threadIdx.x % count] = 1;
}

extern "C" __global__ void plain_four(uint8_t *out, int count, int first, int value)
{
    out[first + threadIdx.x % count] = value;
}

extern "C" __global__ void plain_wide(uint8_t *out, int64_t count)
{
    out[threadIdx.x % count] = 1;
}

__global__ void plain_mangled(uint8_t *out, int count)
{
    out[threadIdx.x % count] = 1;
}

extern "C" __global__ void plain_wild(uint8_t *out, int count)
{
    out[(int64_t)count << 36] = 1;
}

#endif
