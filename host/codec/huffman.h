/* A Deflate block that has no matches, only a Huffman code for each byte. */
#ifndef CODEC_HUFFMAN_H
#define CODEC_HUFFMAN_H

#include "image/info.h"

/* The most that huffman_encode needs for `size` bytes. */
size_t huffman_bound(size_t size);

/* Returns how many bytes it wrote. Another block can follow unless this one ends the stream. */
size_t huffman_encode(blob input, bool ends_stream, uint8_t *out);

#endif
