/* Words that the items of one launch share, beyond the atomics of imgfilter/kernel.h. */
#ifndef KERNELS_COMMON_ATOMICS_H
#define KERNELS_COMMON_ATOMICS_H

#include <imgfilter/kernel.h>

/* NOLINTBEGIN(readability-non-const-parameter) */

/* Reads a word that other items may be changing. */
IMF_FN uint32_t load_shared_word(const uint32_t *at)
{
#if IMF_GPU
    return *(const volatile uint32_t *)at;
#else
    return __atomic_load_n(at, __ATOMIC_RELAXED);
#endif
}

IMF_FN uint64_t load_shared_word64(const uint64_t *at)
{
#if IMF_GPU
    return *(const volatile uint64_t *)at;
#else
    return __atomic_load_n(at, __ATOMIC_RELAXED);
#endif
}

/* Writes a word that other items may be reading or writing. */
IMF_FN void store_shared_word(uint32_t *at, uint32_t value)
{
#if IMF_GPU
    *(volatile uint32_t *)at = value;
#else
    __atomic_store_n(at, value, __ATOMIC_RELAXED);
#endif
}

IMF_FN void store_shared_word64(uint64_t *at, uint64_t value)
{
#if IMF_GPU
    *(volatile uint64_t *)at = value;
#else
    __atomic_store_n(at, value, __ATOMIC_RELAXED);
#endif
}

/* Writes a word only if it still holds `expected`. */
IMF_FN void replace_shared_word(uint32_t *at, uint32_t expected, uint32_t value)
{
#if IMF_GPU
    atomicCAS(at, expected, value);
#else
    __atomic_compare_exchange_n(at, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
#endif
}

/* raise_to, raise_to64 and set_shared_bits are atomic. They only read when there is nothing to
 * change, which suits a word that very many items share. */
IMF_FN void raise_to(uint32_t *at, uint32_t value)
{
    if (value > load_shared_word(at))
        imf_atomic_max(at, value);
}

IMF_FN void raise_to64(uint64_t *at, uint64_t value)
{
#if IMF_GPU
    if (value > load_shared_word64(at))
        atomicMax((unsigned long long *)at, (unsigned long long)value);
#else
    uint64_t seen = load_shared_word64(at);
    while (value > seen &&
           !__atomic_compare_exchange_n(at, &seen, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
#endif
}

IMF_FN void set_shared_bits(uint32_t *at, uint32_t bits)
{
    if ((load_shared_word(at) & bits) == bits)
        return;
#if IMF_GPU
    atomicOr(at, bits);
#else
    __atomic_fetch_or(at, bits, __ATOMIC_RELAXED);
#endif
}

/* NOLINTEND(readability-non-const-parameter) */

#endif
