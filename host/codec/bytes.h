/* Integers as files store them. */
#ifndef CODEC_BYTES_H
#define CODEC_BYTES_H

#include "base/numbers.h"

#include <stdbool.h>
#include <stdint.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "samples in memory are little-endian");

static inline uint32_t load_uint(const uint8_t *at, int size, bool big_endian)
{
    uint32_t value = 0;
    for (int i = 0; i < size; i++)
        value = value << 8 | at[big_endian ? i : size - 1 - i];
    return value;
}

static inline void store_uint(uint8_t *at, int size, bool big_endian, uint64_t value)
{
    for (int i = 0; i < size; i++)
        at[big_endian ? size - 1 - i : i] = (uint8_t)(value >> 8 * i);
}

static inline uint32_t load_be(const uint8_t *at, int size)
{
    return load_uint(at, size, true);
}

static inline void store_be(uint8_t *at, int size, uint32_t value)
{
    store_uint(at, size, true, value);
}

#endif
