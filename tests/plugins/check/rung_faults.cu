extern "C" __global__ void clear(unsigned char *out, long long count)
{
    if (threadIdx.x < count)
        out[threadIdx.x] = 0;
}
