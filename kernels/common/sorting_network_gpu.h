/* Sorts words in a GPU thread's registers, by networks that are laid out at compile time. */
#ifndef KERNELS_COMMON_SORTING_NETWORK_GPU_H
#define KERNELS_COMMON_SORTING_NETWORK_GPU_H

#include "sorting_network.h"

#include <imgfilter/kernel.h>

/* A word is one key, or if PACKED two of 16 bits that are sorted apart. */
template <bool PACKED> IMF_FN uint32_t lesser_word(uint32_t a, uint32_t b)
{
    return PACKED ? __vminu2(a, b) : min(a, b);
}

template <bool PACKED> IMF_FN uint32_t greater_word(uint32_t a, uint32_t b)
{
    return PACKED ? __vmaxu2(a, b) : max(a, b);
}

IMF_FN uint32_t multiply_add(uint32_t a, uint32_t b, uint32_t c)
{
    uint32_t r;
    asm("mad.lo.u32 %0, %1, %2, %3;" : "=r"(r) : "r"(a), "r"(b), "r"(c));
    return r;
}

/* a + b - lesser. The unit that compares is the limit while the one that multiplies is idle, and a
 * factor of 1 that the compiler cannot see gives the work to that. */
IMF_FN uint32_t greater_by_sum(uint32_t a, uint32_t b, uint32_t lesser)
{
    const uint32_t one = blockDim.z;
    return multiply_add(lesser, -one, multiply_add(a, one, b));
}

enum { MOST_EXCHANGES = 2600 }; /* in one stage of the largest network */

/* The exchanges that sort `added` values and merge them with `sorted` ones before them. */
struct exchange_list {
    struct {
        uint8_t low, high;
        bool by_sum;
    } step[MOST_EXCHANGES] = {};
    int length = 0;

    __device__ constexpr exchange_list(int sorted, int added)
    {
        sort(sorted, added);
        if (sorted > 0)
            merge(0, sorted, sorted + added, true);
    }
    __device__ constexpr void sort(int first, int count)
    {
        if (count < 2)
            return;
        sort(first, count / 2);
        sort(first + count / 2, count - count / 2);
        merge(first, count / 2, count, false);
    }
    /* Two exchanges in three by sum keep both units busy. Not so in the last merge, many of whose
     * exchanges are needed only for their greater value. */
    __device__ constexpr void merge(int first, int split, int count, bool last)
    {
        int first_gap = 1;
        while (!MERGE_GAP_SUFFICES(first_gap, split, count))
            first_gap *= 2;
        for (int gap = first_gap; gap > 0; gap /= 2) {
            for (int i = 0; i + gap < count; i++) {
                if (!MERGE_COMPARES(i, gap, first_gap, split))
                    continue;
                const bool by_sum = !last && length % 3 != 0;
                step[length++] = {uint8_t(first + i), uint8_t(first + i + gap), by_sum};
            }
        }
    }
};

/* Sorts SORTED + ADDED words, of which the first SORTED are in order already. */
template <bool PACKED, int SORTED, int ADDED> IMF_FN void sort_words(uint32_t *words)
{
    static constexpr exchange_list list(SORTED, ADDED);
    IMF_UNROLL
    for (int i = 0; i < list.length; i++) {
        uint32_t &low = words[list.step[i].low], &high = words[list.step[i].high];
        const uint32_t a = low, b = high;
        low = lesser_word<PACKED>(a, b);
        high = list.step[i].by_sum ? greater_by_sum(a, b, low) : greater_word<PACKED>(a, b);
    }
}

#endif
