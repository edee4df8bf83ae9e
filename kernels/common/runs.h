/* Objects are held as their runs: stretches of foreground within a row, in raster order. */
#ifndef KERNELS_COMMON_RUNS_H
#define KERNELS_COMMON_RUNS_H

#include <imgfilter/kernel.h>

typedef struct pixel_run {
    int32_t x0, x1, y; /* columns x0 to x1 - 1 */
    uint32_t object;   /* from 0, in raster order of the objects' first pixels */
} pixel_run;

/* Reads a word that other items may be changing with atomics. */
IMF_FN uint32_t load_shared_word(const uint32_t *at)
{
#if IMF_GPU
    return *(const volatile uint32_t *)at;
#else
    return __atomic_load_n(at, __ATOMIC_RELAXED);
#endif
}

/* An atomic maximum that mostly only reads, for a word that very many items share. */
IMF_FN void raise_to(uint32_t *at, uint32_t value)
{
    if (value > load_shared_word(at))
        imf_atomic_max(at, value);
}

#endif
