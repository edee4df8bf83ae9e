/* Reads a Deflate block's header, and decodes by the Huffman codes that it lists. This takes only
 * what zlib takes, so that no damaged stream passes here that the host would refuse. */
#ifndef KERNELS_CODEC_PNG_READ_CODES_H
#define KERNELS_CODEC_PNG_READ_CODES_H

#include "common/warp.h"
#include "deflate_format.h"

/* A fixed block's codes also have symbols that may never be used. */
enum { FIXED_LITERAL_SYMBOLS = 288, FIXED_DISTANCE_SYMBOLS = 32 };

/* Where a symbol's code is no longer than this, one look in a table finds it. */
enum { TABLE_BITS = 10 };

/* The 32 bits from a position on, the first of them lowest. */
IMF_FN uint32_t peek_bits(const uint32_t *stream, uint32_t at)
{
    return (uint32_t)(((uint64_t)stream[at / 32 + 1] << 32 | stream[at / 32]) >> at % 32);
}

IMF_FN uint32_t low_bits(uint32_t bits, int count)
{
    return bits & ((1u << count) - 1);
}

IMF_FN int take_bits(const uint32_t *stream, uint32_t *at, int count)
{
    *at += count;
    return (int)low_bits(peek_bits(stream, *at - count), count);
}

/* A canonical code: how many symbols have each length, and the symbols in their codes' order. */
typedef struct huffman_code {
    uint16_t counts[MAX_CODE_BITS + 1], symbols[FIXED_LITERAL_SYMBOLS];
} huffman_code;

IMF_FN void make_code(huffman_code *code, const uint8_t *lengths, int count)
{
    uint16_t next[MAX_CODE_BITS + 1];
    for (int length = 0; length <= MAX_CODE_BITS; length++)
        code->counts[length] = 0;
    for (int symbol = 0; symbol < count; symbol++)
        code->counts[lengths[symbol]]++;
    for (int length = 1, before = 0; length <= MAX_CODE_BITS; before += code->counts[length++])
        next[length] = (uint16_t)before;
    for (int symbol = 0; symbol < count; symbol++)
        if (lengths[symbol])
            code->symbols[next[lengths[symbol]]++] = (uint16_t)symbol;
}

/* A decoded symbol is held as symbol * 16 + the length of its code. 0 is none. */
IMF_FN int symbol_of(int decoded)
{
    return decoded >> 4;
}

IMF_FN int length_of(int decoded)
{
    return decoded & 15;
}

IMF_FN int decode_bit_by_bit(const huffman_code *code, uint32_t bits, int max_length)
{
    for (int length = 1, rank = 0, before = 0; length <= max_length; length++, bits >>= 1) {
        const int count = code->counts[length];
        rank = 2 * rank + (int)(bits & 1);
        if (rank < count)
            return code->symbols[before + rank] << 4 | length;
        rank -= count;
        before += count;
    }
    return 0;
}

typedef struct huffman_decoder {
    huffman_code code;
    uint16_t table[1 << TABLE_BITS];
} huffman_decoder;

IMF_FN void block_make_decoder(huffman_decoder *d, const uint8_t *lengths, int count)
{
    block_sync();
    if (THREAD_INDEX == 0)
        make_code(&d->code, lengths, count);
    block_sync();
    FOR_BLOCK (bits, 1 << TABLE_BITS)
        d->table[bits] = (uint16_t)decode_bit_by_bit(&d->code, bits, TABLE_BITS);
    block_sync();
}

/* Gives 0 for a code that is not in the table, unless it `insists`. */
IMF_FN int decode(const huffman_decoder *d, uint32_t bits, bool insists)
{
    const int decoded = d->table[low_bits(bits, TABLE_BITS)];
    return decoded || !insists ? decoded : decode_bit_by_bit(&d->code, bits, MAX_CODE_BITS);
}

/* The lengths of a block's two codes, end to end. */
typedef struct code_lengths {
    int literals, distances;
    uint8_t of[FIXED_LITERAL_SYMBOLS + FIXED_DISTANCE_SYMBOLS];
} code_lengths;

IMF_FN void list_fixed_lengths(code_lengths *lengths)
{
    lengths->literals = FIXED_LITERAL_SYMBOLS;
    lengths->distances = FIXED_DISTANCE_SYMBOLS;
    for (int i = 0; i < FIXED_LITERAL_SYMBOLS; i++)
        lengths->of[i] = i < 144 ? 8 : i < 256 ? 9 : i < 280 ? 7 : 8;
    for (int i = 0; i < FIXED_DISTANCE_SYMBOLS; i++)
        lengths->of[FIXED_LITERAL_SYMBOLS + i] = 5;
}

/* The shares of a complete code's symbols add up to this. */
enum { WHOLE_CODE = 1 << MAX_CODE_BITS };

IMF_FN int share_of_code(int length)
{
    return (WHOLE_CODE >> length) % WHOLE_CODE;
}

/* The code for distances may also be empty, or have one symbol of one bit. */
IMF_FN bool are_codes_sound(const code_lengths *lengths)
{
    int literal_share = 0, distance_share = 0, longest = 0;
    for (int i = 0; i < lengths->literals; i++)
        /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): the header has filled them all */
        literal_share += share_of_code(lengths->of[i]);
    for (int i = lengths->literals; i < lengths->literals + lengths->distances; i++) {
        distance_share += share_of_code(lengths->of[i]);
        longest = imf_max(longest, lengths->of[i]);
    }
    if (literal_share != WHOLE_CODE || lengths->of[END_OF_BLOCK] == 0)
        return false;
    return distance_share == WHOLE_CODE || (longest <= 1 && distance_share < WHOLE_CODE);
}

/* Reads the code that a header's lengths are written in. Nearly all false headers end here. */
IMF_FN bool read_header_code(const uint32_t *stream, uint32_t *at, huffman_code *code)
{
    const int count = 4 + take_bits(stream, at, 4);
    const uint64_t bits = (uint64_t)peek_bits(stream, *at + 32) << 32 | peek_bits(stream, *at);
    const uint64_t listed = bits & (((uint64_t)1 << 3 * count) - 1);
    *at += 3 * count;
    int share = 0;
    IMF_UNROLL
    for (int i = 0; i < HEADER_SYMBOLS; i++)
        share += share_of_code((int)(listed >> 3 * i & 7));
    if (share != WHOLE_CODE)
        return false;

    const uint8_t order[HEADER_SYMBOLS] = HEADER_ORDER;
    uint8_t lengths[HEADER_SYMBOLS];
    IMF_UNROLL
    for (int i = 0; i < HEADER_SYMBOLS; i++)
        lengths[order[i]] = listed >> 3 * i & 7;
    make_code(code, lengths, HEADER_SYMBOLS);
    return true;
}

/* Reads what follows the type of a dynamic block. False if that is no sound header. */
IMF_FN bool read_code_lengths(const uint32_t *stream, uint32_t *at, code_lengths *lengths)
{
    const int literals = FIRST_LENGTH_SYMBOL + take_bits(stream, at, 5);
    const int distances = 1 + take_bits(stream, at, 5);
    huffman_code code;
    if (literals > LITERAL_SYMBOLS || distances > DISTANCE_SYMBOLS ||
        !read_header_code(stream, at, &code))
        return false;

    /* A false header soon has more short codes than there is room for. */
    for (int filled = 0, share = 0; filled < literals + distances;) {
        const int decoded = decode_bit_by_bit(&code, peek_bits(stream, *at), MAX_HEADER_CODE_BITS);
        const int symbol = symbol_of(decoded);
        *at += length_of(decoded);
        const int least = symbol < REPEAT_LENGTH ? 1 : symbol == MANY_ZEROS ? 11 : 3;
        const int end = filled + least + take_bits(stream, at, header_extra_bits(symbol));
        if (end > literals + distances || (symbol == REPEAT_LENGTH && filled == 0))
            return false;
        const int repeated = symbol == REPEAT_LENGTH ? lengths->of[filled - 1] : 0;
        const int length = symbol < REPEAT_LENGTH ? symbol : repeated;
        share += share_of_code(length) * (end - filled);
        if (share > 2 * WHOLE_CODE)
            return false;
        while (filled < end)
            lengths->of[filled++] = (uint8_t)length;
    }
    lengths->literals = literals;
    lengths->distances = distances;
    return are_codes_sound(lengths);
}

#endif
