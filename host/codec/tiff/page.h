/* How one directory of a TIFF stores its pixels. */
#ifndef CODEC_TIFF_PAGE_H
#define CODEC_TIFF_PAGE_H

#include "codec/decoder.h"
#include "codec/pixels/unpack.h"
#include "codec/tiff/handle.h"

typedef enum page_access {
    ACCESS_RAW,       /* uncompressed and in one piece: we read the rows ourselves */
    ACCESS_BLOCKS,    /* libtiff decodes each strip or tile */
    ACCESS_CONVERTED, /* libtiff turns YCbCr or Lab into 8-bit RGBA */
} page_access;

typedef struct tiff_page {
    uint64_t directory;
    imf_image shape; /* `channels` is above 1 if the samples are not colours, and so are slices */
    pixel_layout layout; /* without its palette or plane stride */
    page_access access;
    uint16_t orientation, photometric, compression;
    bool is_planar, is_tiled, is_big_endian;
    bool has_palette;       /* other than the lookup table of a file from ImageJ */
    bool has_unused_sample; /* after its colours, which the file does not call alpha */
    int32_t block_width, block_height;
    size_t row_bytes;    /* of a block, in one plane */
    int64_t data_offset; /* of the first block */
} tiff_page;

/* Where the program that wrote a file means something else by its tags than TIFF does. */
typedef struct page_hints {
    bool palette_is_lut;  /* a palette or min-is-white only says how to show the samples */
    bool rgb_is_channels; /* samples that are tagged as RGB are separate channels */
} page_hints;

/* The 2^bits colours of the current directory's palette, from malloc; NULL on failure. */
palette_color *tiff_load_palette(TIFF *tiff, int bits, error *err);

/* Describes the handle's current directory, or refuses it. */
bool tiff_page_describe(const decoder *d, TIFF *tiff, page_hints hints, tiff_page *page,
                        error *err);

/* Refuses a page whose data is not all in the file. */
bool tiff_page_check_data(const decoder *d, TIFF *tiff, const tiff_page *page, error *err);

static inline int tiff_page_planes(const tiff_page *page)
{
    return page->is_planar ? page->layout.samples : 1;
}

/* What a page with ACCESS_RAW takes in the file. */
static inline int64_t tiff_page_raw_bytes(const tiff_page *page)
{
    return (int64_t)page->row_bytes * page->shape.height * tiff_page_planes(page);
}

#endif
