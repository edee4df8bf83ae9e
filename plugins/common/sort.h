/* Sorting on the job's device. */
#ifndef PLUGINS_COMMON_SORT_H
#define PLUGINS_COMMON_SORT_H

#include <imgfilter/plugin.h>

/* Sorts a u64 array by `key_bits` bits from `first_bit` up; any higher bits must be 0. Items with
 * equal keys keep their order. Returns the sorted array, which takes the place of `items`. */
imf_buffer sort_items(const imf_job *job, imf_buffer items, int first_bit, int key_bits);

/* Returns how many bits hold any number below `count`. */
static inline int bits_to_number(int32_t count)
{
    return count > 1 ? 32 - __builtin_clz((uint32_t)count - 1) : 0;
}

#endif
