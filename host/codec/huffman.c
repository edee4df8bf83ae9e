#include "codec/huffman.h"

#include "codec/pixels/vectorise.h"

#include <stdlib.h>
#include <string.h>

enum { END_OF_BLOCK = 256 };
/* Four codes of this length fit in 64 bits, with the 7 bits that may be pending. */
enum { MAX_CODE_BITS = 14 };

typedef struct bit_writer {
    uint8_t *at;
    uint64_t pending;
    unsigned count; /* under 8 between calls */
} bit_writer;

/* Appends up to 56 bits. It may overwrite the 8 bytes after those that are complete. */
ALWAYS_INLINE void put_bits(bit_writer *w, uint64_t bits, unsigned count)
{
    w->pending |= bits << w->count;
    w->count += count;
    memcpy(w->at, &w->pending, sizeof w->pending);
    w->at += w->count / 8;
    w->pending >>= w->count & ~7U;
    w->count %= 8;
}

static void pad_to_byte(bit_writer *w)
{
    put_bits(w, 0, -w->count % 8);
}

static uint16_t reverse_bits(unsigned bits, int count)
{
    unsigned reversed = 0;
    for (int i = 0; i < count; i++)
        reversed = reversed << 1 | (bits >> i & 1);
    return reversed;
}

typedef struct tree_node {
    uint32_t weight;
    uint16_t symbol, parent;
} tree_node;

static int by_weight(const void *left, const void *right)
{
    const tree_node *a = left, *b = right;
    if (a->weight != b->weight)
        return a->weight < b->weight ? -1 : 1;
    return a->symbol - b->symbol;
}

/* Counts the bytes in an eighth of the input, which tells nearly as much as all of it, and sorts
 * the leaves by their counts. */
static void weigh_symbols(blob input, tree_node leaves[HUFFMAN_SYMBOLS])
{
    enum { RUN = 48, STRIDE = 8 * RUN + 1 };
    for (int symbol = 0; symbol < HUFFMAN_SYMBOLS; symbol++)
        leaves[symbol] = (tree_node){.symbol = symbol};
    for (size_t at = 0; at + RUN <= input.size; at += STRIDE)
        for (int i = 0; i < RUN; i++)
            leaves[input.data[at + i]].weight++;
    qsort(leaves, HUFFMAN_SYMBOLS, sizeof *leaves, by_weight);
}

/* Huffman's algorithm. The leaves are sorted and joined nodes arise in order of weight, so the
 * lightest node is always the next leaf or the next joined one. Returns the longest length. */
static int find_lengths(tree_node nodes[2 * HUFFMAN_SYMBOLS - 1], uint8_t lengths[HUFFMAN_SYMBOLS])
{
    enum { ROOT = 2 * HUFFMAN_SYMBOLS - 2 };
    for (int leaf = 0, joined = HUFFMAN_SYMBOLS, next = HUFFMAN_SYMBOLS; next <= ROOT; next++) {
        nodes[next].weight = 0;
        for (int i = 0; i < 2; i++) {
            const bool takes_leaf = leaf < HUFFMAN_SYMBOLS &&
                                    (joined == next || nodes[leaf].weight <= nodes[joined].weight);
            tree_node *child = &nodes[takes_leaf ? leaf++ : joined++];
            child->parent = next;
            nodes[next].weight += child->weight;
        }
    }
    uint8_t depths[ROOT + 1] = {0};
    for (int i = ROOT - 1; i >= 0; i--)
        depths[i] = depths[nodes[i].parent] + 1;
    for (int i = 0; i < HUFFMAN_SYMBOLS; i++)
        lengths[nodes[i].symbol] = depths[i];
    return depths[0];
}

void huffman_fit(blob input, huffman_table *table)
{
    /* Rare symbols are counted as commoner until no code is too long. */
    tree_node nodes[2 * HUFFMAN_SYMBOLS - 1];
    weigh_symbols(input, nodes);
    uint32_t least = 1;
    do {
        for (int i = 0; i < HUFFMAN_SYMBOLS && nodes[i].weight < least; i++)
            nodes[i].weight = least;
        least *= 2;
    } while (find_lengths(nodes, table->lengths) > MAX_CODE_BITS);

    unsigned code = 0;
    for (int length = 1; length <= MAX_CODE_BITS; length++, code *= 2)
        for (int symbol = 0; symbol < HUFFMAN_SYMBOLS; symbol++)
            if (table->lengths[symbol] == length)
                table->codes[symbol] = reverse_bits(code++, length);
}

/* A block's header lists the code lengths in a Huffman code of their own. Ours gives each length
 * four bits. */
static void put_header(bit_writer *w, const huffman_table *table, bool ends_stream)
{
    enum { DYNAMIC_BLOCK = 2, DISTANCES = 2, REPEAT_CODES = 3, LENGTH_CODES = 19, LENGTH_BITS = 4 };
    put_bits(w, ends_stream, 1);
    put_bits(w, DYNAMIC_BLOCK, 2);
    put_bits(w, HUFFMAN_SYMBOLS - 257, 5);
    put_bits(w, DISTANCES - 1, 5);
    put_bits(w, LENGTH_CODES - 4, 4);
    for (int i = 0; i < LENGTH_CODES; i++)
        put_bits(w, i < REPEAT_CODES ? 0 : LENGTH_BITS, 3);
    /* No distance is used, but some readers insist on a complete code for them. */
    for (int i = 0; i < HUFFMAN_SYMBOLS + DISTANCES; i++)
        put_bits(w, reverse_bits(i < HUFFMAN_SYMBOLS ? table->lengths[i] : 1, LENGTH_BITS),
                 LENGTH_BITS);
}

ALWAYS_INLINE void join_codes(const huffman_table *restrict table, huffman_pairs *restrict pairs)
{
    for (int second = 0; second < 256; second++) {
        for (int first = 0; first < 256; first++) {
            const int pair = second * 256 + first;
            pairs->codes[pair] = table->codes[first] | table->codes[second]
                                                           << table->lengths[first];
            pairs->lengths[pair] = table->lengths[first] + table->lengths[second];
        }
    }
}

ALWAYS_INLINE void put_bytes_loop(bit_writer *writer, const huffman_table *table,
                                  huffman_pairs *pairs, blob input)
{
    join_codes(table, pairs);
    bit_writer w = *writer;
    const uint8_t *at = input.data, *end = at + input.size;
    for (size_t left = input.size / 4; left > 0; left--, at += 4) {
        const size_t first = at[0] | at[1] << 8, second = at[2] | at[3] << 8;
        put_bits(&w, pairs->codes[first] | (uint64_t)pairs->codes[second] << pairs->lengths[first],
                 pairs->lengths[first] + pairs->lengths[second]);
    }
    for (; at < end; at++)
        put_bits(&w, table->codes[*at], table->lengths[*at]);
    *writer = w;
}

static void put_bytes(bit_writer *writer, const huffman_table *table, huffman_pairs *pairs,
                      blob input);
VECTORISED(put_bytes,
           (bit_writer * writer, const huffman_table *table, huffman_pairs *pairs, blob input),
           (writer, table, pairs, input))

size_t huffman_bound(size_t size)
{
    enum { MAX_HEADER_AND_END_BYTES = 256 };
    return size * MAX_CODE_BITS / 8 + MAX_HEADER_AND_END_BYTES;
}

size_t huffman_measure(const huffman_table *table, blob input)
{
    enum { HEADER_BITS = 1110 };
    size_t bits = HEADER_BITS;
    for (size_t i = 0; i < input.size; i++)
        bits += table->lengths[input.data[i]];
    return bits / 8;
}

size_t huffman_encode(const huffman_table *table, blob input, bool ends_stream,
                      huffman_pairs *scratch, uint8_t *out)
{
    bit_writer w = {.at = out};
    put_header(&w, table, ends_stream);
    put_bytes(&w, table, scratch, input);
    put_bits(&w, table->codes[END_OF_BLOCK], table->lengths[END_OF_BLOCK]);
    if (ends_stream) {
        pad_to_byte(&w);
    } else {
        /* An empty stored block brings the stream to the end of a byte. */
        put_bits(&w, 0, 3);
        pad_to_byte(&w);
        put_bits(&w, 0xffff0000, 32);
    }
    return w.at - out;
}
