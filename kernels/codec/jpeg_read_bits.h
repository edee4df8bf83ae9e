/* Reads Huffman codes from a scan whose stuffed bytes and markers have been taken out. */
#ifndef KERNELS_CODEC_JPEG_READ_BITS_H
#define KERNELS_CODEC_JPEG_READ_BITS_H

#include "common/warp.h"
#include "jpeg_read.h"

/* The third word is loaded before it is needed, which hides the wait for memory. */
typedef struct bit_reader {
    const uint32_t *stream;
    uint32_t bit, first, second, third;
} bit_reader;

IMF_FN uint32_t from_big_endian(uint32_t word)
{
#if IMF_GPU
    return __byte_perm(word, 0, 0x0123);
#else
    return __builtin_bswap32(word);
#endif
}

IMF_FN bit_reader bits_open(const uint32_t *stream, uint32_t bit)
{
    const uint32_t *words = stream + bit / 32;
    const bit_reader r = {stream, bit, from_big_endian(words[0]), from_big_endian(words[1]),
                          words[2]};
    return r;
}

IMF_FN uint32_t bits_peek(const bit_reader *r)
{
#if IMF_GPU
    return __funnelshift_l(r->second, r->first, r->bit);
#else
    return (uint32_t)(((uint64_t)r->first << 32 | r->second) << r->bit % 32 >> 32);
#endif
}

/* `count` is under 32. */
IMF_FN void bits_skip(bit_reader *r, uint32_t count)
{
    const bool leaves_word = r->bit % 32 + count >= 32;
    r->bit += count;
    if (leaves_word) {
        r->first = r->second;
        r->second = from_big_endian(r->third);
        r->third = r->stream[r->bit / 32 + 2];
    }
}

/* Every symbol takes at least one bit, and advances by at least one coefficient. */
IMF_FN uint32_t symbol_at(const code_table *table, uint32_t bits)
{
    const uint32_t symbol = table->by_prefix[bits >> (32 - SHORT_CODE_BITS)];
    if (symbol)
        return symbol;

    const int32_t code = (int32_t)(bits >> (32 - MAX_CODE_BITS));
    if (code >= table->limit[MAX_CODE_BITS])
        return NO_SUCH_CODE;
    int length = SHORT_CODE_BITS + 1;
    IMF_UNROLL
    for (int shorter = SHORT_CODE_BITS + 1; shorter < MAX_CODE_BITS; shorter++)
        length += code >= table->limit[shorter];
    return table->by_rank[table->rank_offset[length] + (code >> (MAX_CODE_BITS - length))];
}

/* The number after a symbol's code. Those that begin with a 0 are negative. */
IMF_FN int32_t value_at(uint32_t symbol, uint32_t bits)
{
    const uint32_t all_ones = (1u << SYMBOL_VALUE_BITS(symbol)) - 1;
    const uint32_t value = bits >> (32 - SYMBOL_BITS(symbol)) & all_ones;
    return (int32_t)value - (int32_t)(2 * value > all_ones ? 0 : all_ones);
}

/* Returns the tables where they are quickest to read: on a GPU, copied to `shared`. */
IMF_FN const code_table *block_cache_tables(code_table *shared, const code_table *tables, int count)
{
#if IMF_GPU
    for (int i = THREAD_INDEX; i < count * (int)(sizeof *tables / sizeof(uint4)); i += BLOCK_SIZE)
        ((uint4 *)shared)[i] = ((const uint4 *)tables)[i];
    block_sync();
    return shared;
#else
    (void)shared, (void)count;
    return tables;
#endif
}

#endif
