/* Adds floats without rounding, so in any order.
 *
 * A sum is SUM_BINS signed 64-bit words, one for each 16 exponents. A float adds its 24 bits,
 * shifted by at most 15, to one of them, so a sum has room for 2^24 floats of any size. A patch
 * adds one float to a sum, which makes that 2^32 pixels. */
#ifndef KERNELS_KMEANS_EXACT_SUM_H
#define KERNELS_KMEANS_EXACT_SUM_H

#include "kmeans.h"

enum { MAX_ADDENDS = 1 << 24 };

typedef struct addend {
    uint64_t amount; /* two's complement */
    int word;        /* among a cluster's CLUSTER_WORDS */
} addend;

IMF_FN addend addend_of(float v, int slot)
{
    const uint32_t bits = imf_float_bits(v);
    const int field = (int)(bits >> 23 & 255), exponent = imf_max(field, 1);
    const uint64_t size = (uint64_t)((bits & 0x7fffff) | (field ? 0x800000 : 0)) << exponent % 16;
    const addend a = {bits >> 31 ? 0 - size : size, exponent / 16 * SLOTS + slot};
    return a;
}

IMF_FN double sum_of(const uint64_t words[CLUSTER_WORDS], int slot)
{
    double sum = 0, unit = 0x1p-150;
    IMF_UNROLL
    for (int bin = 0; bin < SUM_BINS; bin++) {
        sum += (double)(int64_t)words[bin * SLOTS + slot] * unit;
        unit *= 65536;
    }
    return sum;
}

#endif
