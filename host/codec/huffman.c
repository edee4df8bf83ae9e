#include "codec/huffman.h"

#include "codec/pixels/vectorise.h"

#include <stdlib.h>
#include <string.h>

enum { END_OF_BLOCK = 256, SYMBOLS = 257 };
/* Four codes, and the 7 bits that may be left over, then fit in 64. */
enum { MAX_CODE_BITS = 14 };

typedef struct code_table {
    uint16_t codes[SYMBOLS]; /* with the bits in the order in which they are written */
    uint8_t lengths[SYMBOLS];
} code_table;

typedef struct bit_writer {
    uint8_t *at;
    uint64_t pending;
    unsigned count; /* under 8 between calls */
} bit_writer;

/* Up to 56 bits. Spoils the 8 bytes after those that are complete. */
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
    return a->weight != b->weight ? (a->weight < b->weight ? -1 : 1) : a->symbol - b->symbol;
}

/* From an eighth of the input, which tells nearly as much as all of it. */
static void weigh_symbols(blob input, tree_node leaves[SYMBOLS])
{
    enum { RUN = 48, STRIDE = 8 * RUN + 1 };
    for (int symbol = 0; symbol < SYMBOLS; symbol++)
        leaves[symbol] = (tree_node){.symbol = symbol};
    for (size_t at = 0; at + RUN <= input.size; at += STRIDE)
        for (int i = 0; i < RUN; i++)
            leaves[input.data[at + i]].weight++;
    qsort(leaves, SYMBOLS, sizeof *leaves, by_weight);
}

/* Huffman's algorithm on sorted leaves, which the joined nodes follow in order of weight too.
 * Returns the longest length. */
static int find_lengths(tree_node nodes[2 * SYMBOLS - 1], uint8_t lengths[SYMBOLS])
{
    enum { ROOT = 2 * SYMBOLS - 2 };
    for (int leaf = 0, joined = SYMBOLS, next = SYMBOLS; next <= ROOT; next++) {
        nodes[next].weight = 0;
        for (int i = 0; i < 2; i++) {
            const bool takes_leaf =
                leaf < SYMBOLS && (joined == next || nodes[leaf].weight <= nodes[joined].weight);
            tree_node *child = &nodes[takes_leaf ? leaf++ : joined++];
            child->parent = next;
            nodes[next].weight += child->weight;
        }
    }
    uint8_t depths[ROOT + 1] = {0};
    for (int i = ROOT - 1; i >= 0; i--)
        depths[i] = depths[nodes[i].parent] + 1;
    for (int i = 0; i < SYMBOLS; i++)
        lengths[nodes[i].symbol] = depths[i];
    return depths[0];
}

static void build_table(blob input, code_table *table)
{
    /* Rare symbols are counted as commoner until no code is too long. */
    tree_node nodes[2 * SYMBOLS - 1];
    weigh_symbols(input, nodes);
    uint32_t least = 1;
    do {
        for (int i = 0; i < SYMBOLS && nodes[i].weight < least; i++)
            nodes[i].weight = least;
        least *= 2;
    } while (find_lengths(nodes, table->lengths) > MAX_CODE_BITS);

    unsigned code = 0;
    for (int length = 1; length <= MAX_CODE_BITS; length++, code *= 2)
        for (int symbol = 0; symbol < SYMBOLS; symbol++)
            if (table->lengths[symbol] == length)
                table->codes[symbol] = reverse_bits(code++, length);
}

/* The lengths are themselves Huffman-coded; here each simply takes four bits. */
static void put_header(bit_writer *w, const code_table *table, bool ends_stream)
{
    enum { DYNAMIC_BLOCK = 2, DISTANCES = 2, REPEAT_CODES = 3, LENGTH_CODES = 19, LENGTH_BITS = 4 };
    put_bits(w, ends_stream, 1);
    put_bits(w, DYNAMIC_BLOCK, 2);
    put_bits(w, SYMBOLS - 257, 5);
    put_bits(w, DISTANCES - 1, 5);
    put_bits(w, LENGTH_CODES - 4, 4);
    for (int i = 0; i < LENGTH_CODES; i++)
        put_bits(w, i < REPEAT_CODES ? 0 : LENGTH_BITS, 3);
    /* No distance is used, but some readers insist on a complete code for them. */
    for (int i = 0; i < SYMBOLS + DISTANCES; i++)
        put_bits(w, reverse_bits(i < SYMBOLS ? table->lengths[i] : 1, LENGTH_BITS), LENGTH_BITS);
}

ALWAYS_INLINE void put_bytes_loop(bit_writer *writer, const code_table *table, blob input)
{
    bit_writer w = *writer;
    const uint8_t *at = input.data, *end = at + input.size;
    for (; end - at >= 4; at += 4) {
        uint64_t bits = 0;
        unsigned count = 0;
        for (int i = 0; i < 4; i++) {
            bits |= (uint64_t)table->codes[at[i]] << count;
            count += table->lengths[at[i]];
        }
        put_bits(&w, bits, count);
    }
    for (; at < end; at++)
        put_bits(&w, table->codes[*at], table->lengths[*at]);
    *writer = w;
}

static void put_bytes(bit_writer *writer, const code_table *table, blob input);
VECTORISED(put_bytes, (bit_writer * writer, const code_table *table, blob input),
           (writer, table, input))

size_t huffman_bound(size_t size)
{
    enum { MOST_AROUND = 256 };
    return size * MAX_CODE_BITS / 8 + MOST_AROUND;
}

size_t huffman_encode(blob input, bool ends_stream, uint8_t *out)
{
    code_table table;
    build_table(input, &table);
    bit_writer w = {.at = out};
    put_header(&w, &table, ends_stream);
    put_bytes(&w, &table, input);
    put_bits(&w, table.codes[END_OF_BLOCK], table.lengths[END_OF_BLOCK]);
    if (ends_stream) {
        pad_to_byte(&w);
    } else {
        /* An empty stored block, which ends on a byte. */
        put_bits(&w, 0, 3);
        pad_to_byte(&w);
        put_bits(&w, 0xffff0000, 32);
    }
    return w.at - out;
}
