/* PNG files of every kind, written by libpng. */
#ifndef TESTS_CODEC_RANDOM_PNG_H
#define TESTS_CODEC_RANDOM_PNG_H

#include "support/suite.h"

typedef struct png_kind {
    int color_type, bits;
} png_kind;

static const png_kind png_kinds[] = {{0, 1}, {0, 2},  {0, 4},  {0, 8}, {0, 16},
                                     {2, 8}, {2, 16}, {3, 1},  {3, 2}, {3, 4},
                                     {3, 8}, {4, 8},  {4, 16}, {6, 8}, {6, 16}};

/* Each row has a random filter, and the IDAT chunks a random size. A kind without alpha may get
 * transparency. */
void write_random_png(const char *path, png_kind kind, int width, int height, bool interlaced,
                      random_state *r);

#endif
