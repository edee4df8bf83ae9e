/* The rolling ball, written as simply as it can be. */
#ifndef FILTERS_PLAIN_BACKGROUND_H
#define FILTERS_PLAIN_BACKGROUND_H

#include "plain_image.h"

/* Filters each plane by itself. */
memory_image *plain_background(const memory_image *in, double radius, bool light);

#endif
