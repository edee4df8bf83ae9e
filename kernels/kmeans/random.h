/* Random numbers by counter, so that any thread can have the n-th. */
#ifndef KERNELS_KMEANS_RANDOM_H
#define KERNELS_KMEANS_RANDOM_H

#include <imgfilter/kernel.h>

/* SplitMix64. A result can be the seed of another stream. */
IMF_FN uint64_t random_at(uint64_t seed, uint64_t n)
{
    uint64_t v = seed + (n + 1) * 0x9e3779b97f4a7c15u;
    v = (v ^ v >> 30) * 0xbf58476d1ce4e5b9u;
    v = (v ^ v >> 27) * 0x94d049bb133111ebu;
    return v ^ v >> 31;
}

/* Returns a number from 0 to under 1. */
IMF_FN float random_fraction_at(uint64_t seed, uint64_t n)
{
    return (float)(int32_t)(random_at(seed, n) >> 40) * 0x1p-24f;
}

#endif
