/* JPEG files as other programs write them. */
#ifndef TESTS_CODEC_REFERENCE_JPEG_H
#define TESTS_CODEC_REFERENCE_JPEG_H

#include "support/images.h"

typedef struct coding {
    int quality;
    bool progressive, arithmetic, scan_for_each_color;
    int luma_across, luma_down;     /* sampling factors; 0 is libjpeg's 2 by 2 */
    int chroma_across, chroma_down; /* 0 is 1 by 1 */
    unsigned restart_interval;
    bool fitted_codes, as_rgb;
    bool similar_codes;  /* chroma has luma's Huffman tables, but for two of the rarest codes */
    uint8_t orientation; /* if not 0, stored in EXIF */
} coding;

void write_with_libjpeg(const memory_image *image, const char *path, coding how);

/* The first such marker's prefix. Ends the test if there is none. */
uint8_t *find_marker(blob file, uint8_t marker);

#endif
