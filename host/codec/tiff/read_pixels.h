/* Decodes a page of a TIFF on every thread. */
#ifndef CODEC_TIFF_READ_PIXELS_H
#define CODEC_TIFF_READ_PIXELS_H

#include "base/parallel.h"
#include "codec/tiff/page.h"

/* One for each thread of a loop, opened when first needed. */
typedef struct tiff_handles {
    tiff_handle *of_thread[PARALLEL_MAX_THREADS];
} tiff_handles;

/* The first handle must be at the page. `channel` counts the page's own channels. */
bool tiff_read_pixels(tiff_handles *handles, const tiff_page *page, int channel, const slice *into,
                      error *err);

#endif
