/* Deflate's Huffman codes (RFC 1951), fitted by a block of threads, and the header that lists
 * them. */
#ifndef KERNELS_CODEC_PNG_WRITE_CODES_H
#define KERNELS_CODEC_PNG_WRITE_CODES_H

#include "deflate_format.h"
#include "piece_strings.h"

/* Writes bits to a string, or only counts them if there is none. */
typedef struct deflate_bits {
    uint32_t *string;
    uint32_t position;
    uint32_t word; /* what this thread has put in the word at `position` */
} deflate_bits;

/* Takes up to 32 bits. */
IMF_FN void put_bits(deflate_bits *to, uint32_t bits, int count)
{
    if (to->string) {
        const int start = (int)(to->position % 32);
        const uint64_t placed = (uint64_t)bits << start;
        to->word |= (uint32_t)placed;
        if (start + count >= 32) {
            imf_atomic_add(to->string + to->position / 32, to->word);
            to->word = (uint32_t)(placed >> 32);
        }
    }
    to->position += count;
}

IMF_FN void flush_bits(deflate_bits *to)
{
    if (to->word)
        imf_atomic_add(to->string + to->position / 32, to->word);
}

/* A code has its bits in the order of writing, shifted left by 8, over its length. */
IMF_FN int code_length(uint32_t code)
{
    return (int)(code & 0xff);
}

IMF_FN void put_code(deflate_bits *to, uint32_t code, uint32_t extra, int extra_bits)
{
    put_bits(to, code >> 8 | extra << code_length(code), code_length(code) + extra_bits);
}

/* Shared memory for block_fit_code. The leaves come first, by rising weight. */
typedef struct huffman_tree {
    uint32_t weights[2 * LITERAL_SYMBOLS];
    uint16_t parents[2 * LITERAL_SYMBOLS];
    uint16_t leaf_symbols[LITERAL_SYMBOLS];
    uint8_t lengths[LITERAL_SYMBOLS]; /* by leaf */
    uint32_t leaves, longest;
} huffman_tree;

/* Some readers insist on a complete code, which takes two symbols. */
IMF_FN uint32_t symbol_weight(const uint32_t *counts, int symbol)
{
    return symbol < 2 && counts[symbol] == 0 ? 1 : counts[symbol];
}

IMF_FN void block_sort_leaves(huffman_tree *tree, const uint32_t *counts, int symbols)
{
    FOR_BLOCK (symbol, symbols) {
        const uint32_t weight = symbol_weight(counts, symbol);
        if (weight == 0)
            continue;
        int rank = 0, leaves = 0;
        for (int other = 0; other < symbols; other++) {
            const uint32_t others = symbol_weight(counts, other);
            leaves += others != 0;
            rank += others != 0 && (others < weight || (others == weight && other < symbol));
        }
        tree->weights[rank] = weight;
        tree->leaf_symbols[rank] = (uint16_t)symbol;
        if (symbol == 0)
            tree->leaves = leaves;
    }
    block_sync();
}

/* Huffman's algorithm. Joined nodes arise in order of weight, so the lightest node is always the
 * next leaf or the next joined one. */
IMF_FN void join_nodes(huffman_tree *tree, int leaves)
{
    for (int leaf = 0, joined = leaves, next = leaves; next < 2 * leaves - 1; next++) {
        uint32_t weight = 0;
        for (int i = 0; i < 2; i++) {
            const bool takes_leaf =
                leaf < leaves && (joined == next || tree->weights[leaf] <= tree->weights[joined]);
            const int child = takes_leaf ? leaf++ : joined++;
            tree->parents[child] = (uint16_t)next;
            weight += tree->weights[child];
        }
        tree->weights[next] = weight;
    }
}

/* Rare symbols are counted as commoner until no code is too long. */
IMF_FN void block_find_lengths(huffman_tree *tree, int max_bits)
{
    const int leaves = (int)tree->leaves, root = 2 * leaves - 2;
    for (uint32_t least = 4;; least *= 4) {
        if (THREAD_INDEX == 0) {
            tree->longest = 0;
            join_nodes(tree, leaves);
        }
        block_sync();
        FOR_BLOCK (leaf, leaves) {
            int length = 0;
            for (int node = leaf; node != root; node = tree->parents[node])
                length++;
            tree->lengths[leaf] = (uint8_t)length;
            imf_atomic_max(&tree->longest, length);
            if (tree->weights[leaf] < least)
                tree->weights[leaf] = least;
        }
        block_sync();
        const bool fits = (int)tree->longest <= max_bits;
        block_sync();
        if (fits)
            return;
    }
}

/* Fills `codes` from `counts`, both shared. A symbol that does not occur gets 0. */
IMF_FN void block_fit_code(huffman_tree *tree, const uint32_t *counts, int symbols, int max_bits,
                           uint32_t *codes)
{
    FOR_BLOCK (symbol, symbols)
        codes[symbol] = 0;
    block_sort_leaves(tree, counts, symbols);
    block_find_lengths(tree, max_bits);

    /* Codes are handed out by length and then by symbol, and each takes 2^-length of the range. */
    const int leaves = (int)tree->leaves;
    FOR_BLOCK (leaf, leaves) {
        const int symbol = tree->leaf_symbols[leaf], length = tree->lengths[leaf];
        uint32_t taken = 0, reversed = 0;
        for (int other = 0; other < leaves; other++) {
            const int others = tree->lengths[other];
            if (others < length || (others == length && tree->leaf_symbols[other] < symbol))
                taken += 1u << (length - others);
        }
        for (int i = 0; i < length; i++)
            reversed = reversed << 1 | (taken >> i & 1);
        codes[symbol] = reversed << 8 | length;
    }
    block_sync();
}

/* The distances' codes follow the literals', here as in the header. */
enum { BLOCK_SYMBOLS = LITERAL_SYMBOLS + DISTANCE_SYMBOLS };

/* The code lengths of a block, with their runs shortened. */
typedef struct block_header {
    uint8_t symbols[BLOCK_SYMBOLS], extras[BLOCK_SYMBOLS];
    int size;
    uint32_t counts[HEADER_SYMBOLS], codes[HEADER_SYMBOLS];
} block_header;

IMF_FN void list_code_lengths(block_header *header, const uint32_t *codes)
{
    for (int symbol = 0; symbol < HEADER_SYMBOLS; symbol++)
        header->counts[symbol] = 0;
    int size = 0;
    for (int at = 0, previous = 0; at < BLOCK_SYMBOLS; size++) {
        const int length = code_length(codes[at]);
        const int most = length == 0 ? 138 : 6;
        int run = 1;
        if (length == 0 || length == previous)
            while (run < most && at + run < BLOCK_SYMBOLS && code_length(codes[at + run]) == length)
                run++;

        int symbol = length, shortest_run = 3;
        if (run < 3) {
            run = shortest_run = 1;
        } else if (length != 0) {
            symbol = REPEAT_LENGTH;
        } else if (run < 11) {
            symbol = FEW_ZEROS;
        } else {
            symbol = MANY_ZEROS;
            shortest_run = 11;
        }
        header->symbols[size] = (uint8_t)symbol;
        header->extras[size] = (uint8_t)(run - shortest_run);
        header->counts[symbol]++;
        previous = length;
        at += run;
    }
    header->size = size;
}

IMF_FN void block_make_header(block_header *header, huffman_tree *tree, const uint32_t *codes)
{
    if (THREAD_INDEX == 0)
        list_code_lengths(header, codes);
    block_sync();
    block_fit_code(tree, header->counts, HEADER_SYMBOLS, MAX_HEADER_CODE_BITS, header->codes);
}

IMF_FN void put_header(deflate_bits *to, const block_header *header, bool ends_stream)
{
    const uint8_t order[HEADER_SYMBOLS] = HEADER_ORDER;
    put_bits(to, ends_stream, 1);
    put_bits(to, DYNAMIC_BLOCK, 2);
    put_bits(to, LITERAL_SYMBOLS - FIRST_LENGTH_SYMBOL, 5);
    put_bits(to, DISTANCE_SYMBOLS - 1, 5);
    put_bits(to, HEADER_SYMBOLS - 4, 4);
    IMF_UNROLL
    for (int i = 0; i < HEADER_SYMBOLS; i++)
        put_bits(to, code_length(header->codes[order[i]]), 3);
    for (int i = 0; i < header->size; i++) {
        const int symbol = header->symbols[i];
        put_code(to, header->codes[symbol], header->extras[i], header_extra_bits(symbol));
    }
}

#endif
