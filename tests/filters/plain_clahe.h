/* CLAHE of 8-bit gray, written as simply as it can be. */
#ifndef FILTERS_PLAIN_CLAHE_H
#define FILTERS_PLAIN_CLAHE_H

#include "plain_image.h"

typedef struct clahe_settings {
    int block, bins;
    float slope;
    bool fast;
} clahe_settings;

/* The block must be odd, and with `fast` no side may be more than 250 blocks long. */
memory_image *plain_clahe(const memory_image *in, clahe_settings settings);

#endif
