/* A Deflate block that has no matches, only a Huffman code for each byte. */
#ifndef CODEC_HUFFMAN_H
#define CODEC_HUFFMAN_H

#include "image/info.h"

/* There is a symbol for each byte, and one for the end of the block. */
enum { HUFFMAN_SYMBOLS = 257 };

typedef struct huffman_table {
    uint16_t codes[HUFFMAN_SYMBOLS]; /* with the bits in the order in which they are written */
    uint8_t lengths[HUFFMAN_SYMBOLS];
} huffman_table;

/* The joined codes of every pair of bytes. Few pairs are common, so those stay in the cache. */
typedef struct huffman_pairs {
    uint32_t codes[256 * 256];
    uint8_t lengths[256 * 256];
} huffman_pairs;

/* Makes a code that suits the input, and can also encode any other input. */
void huffman_fit(blob input, huffman_table *table);

/* Returns about how many bytes huffman_encode would write. */
size_t huffman_measure(const huffman_table *table, blob input);

/* Returns the most room that huffman_encode needs for `size` bytes. */
size_t huffman_bound(size_t size);

/* Returns how many bytes it wrote. Another block can follow unless this one ends the stream. */
size_t huffman_encode(const huffman_table *table, blob input, bool ends_stream,
                      huffman_pairs *scratch, uint8_t *out);

#endif
