/* The dot product of the bytes of two words, which is one instruction on a GPU. */
#ifndef KERNELS_COMMON_BYTE_PRODUCTS_H
#define KERNELS_COMMON_BYTE_PRODUCTS_H

#include <imgfilter/kernel.h>

IMF_FN uint32_t add_byte_products(uint32_t a, uint32_t b, uint32_t sum)
{
#if IMF_GPU && __CUDA_ARCH__ >= 610
    return __dp4a(a, b, sum);
#else
    for (int shift = 0; shift < 32; shift += 8)
        sum += (a >> shift & 255) * (b >> shift & 255);
    return sum;
#endif
}

#endif
