/* Reads Huffman codes from a scan whose stuffed bytes and markers have been taken out. */
#ifndef KERNELS_CODEC_JPEG_READ_BITS_H
#define KERNELS_CODEC_JPEG_READ_BITS_H

#include "common/warp.h"
#include "jpeg_read.h"

/* The stream as it lies in device memory, or a part of it in a block's shared memory. */
typedef struct stream_view {
    const uint32_t *words;
    uint32_t first_word;
    bool is_cached;
} stream_view;

/* A gap after every 32 words spreads threads that read at even distances over the memory banks. */
#define CACHED_INDEX(word) ((word) + (word) / 32)

/* The words of shared memory that block_cache_stream needs for so many bytes. */
#define CACHED_STREAM_SIZE(bytes) (CACHED_INDEX(((bytes) + STREAM_PADDING) / 4) + 1)

IMF_FN uint32_t from_big_endian(uint32_t word)
{
#if IMF_GPU
    return __byte_perm(word, 0, 0x0123);
#else
    return __builtin_bswap32(word);
#endif
}

/* The view serves symbols that start before `end_bit`, once the block has synchronised. */
IMF_FN stream_view block_cache_stream(uint32_t *shared, const uint32_t *stream, uint32_t first_bit,
                                      uint32_t end_bit)
{
    const stream_view view = {shared, first_bit / 32, true};
    const uint32_t count = end_bit / 32 + STREAM_PADDING / 4 - view.first_word;
    for (uint32_t i = THREAD_INDEX; i < count; i += BLOCK_SIZE)
        shared[CACHED_INDEX(i)] = from_big_endian(stream[view.first_word + i]);
    return view;
}

IMF_FN uint32_t stream_word(stream_view view, uint32_t index)
{
    if (view.is_cached)
        return view.words[CACHED_INDEX(index - view.first_word)];
    return from_big_endian(view.words[index]);
}

/* The third word is loaded before it is needed, which hides the wait for it. */
typedef struct bit_reader {
    stream_view stream;
    uint32_t bit, first, second, third;
} bit_reader;

IMF_FN bit_reader bits_open(stream_view stream, uint32_t bit)
{
    const uint32_t word = bit / 32;
    const bit_reader r = {stream, bit, stream_word(stream, word), stream_word(stream, word + 1),
                          stream_word(stream, word + 2)};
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
    r->first = leaves_word ? r->second : r->first;
    r->second = leaves_word ? r->third : r->second;
    if (leaves_word || r->stream.is_cached) /* there a load costs less than a branch */
        r->third = stream_word(r->stream, r->bit / 32 + 2);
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
