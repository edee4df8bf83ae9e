/* Translates the header that libjpeg has read into what the decoding kernels take. */
#ifndef CODEC_JPEG_SCAN_TABLES_H
#define CODEC_JPEG_SCAN_TABLES_H

#include "codec/jpeg/errors.h"
#include "codec/jpeg_read.h"

/* Whether the kernels decode this kind of file: one Huffman-coded scan of gray, YCbCr or RGB, whose
 * last two components have all or half of the first one's samples each way. */
bool scan_is_baseline(const struct jpeg_decompress_struct *jpeg);

/* For a baseline scan. The layout lacks its piece count. Returns false if a Huffman table is one
 * that libjpeg refuses. */
bool scan_describe(const struct jpeg_decompress_struct *jpeg, scan_layout *layout,
                   scan_tables *tables);

color_layout scan_color_layout(const struct jpeg_decompress_struct *jpeg);

#endif
