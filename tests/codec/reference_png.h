/* libpng alone, for our reader to be held equal to. */
#ifndef TESTS_CODEC_REFERENCE_PNG_H
#define TESTS_CODEC_REFERENCE_PNG_H

#include "image/memory_image.h"

/* NULL if libpng refuses the file. */
memory_image *read_reference_png(const char *path);

#endif
