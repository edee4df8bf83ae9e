/* Encodes bands of rows on every thread, and writes them in order. How an image is cut never
 * depends on the number of threads, so neither do the bytes. */
#ifndef CODEC_BANDS_H
#define CODEC_BANDS_H

#include "image/info.h"

typedef struct band {
    int32_t index, y0, y1; /* rows y0 to y1 - 1 */
    uint8_t *scratch;      /* uninitialised, aligned as by malloc */
    uint8_t *bytes;        /* the result, from malloc */
    size_t size, capacity;
    uint32_t checksum;
    struct band *next;
} band;

/* Callbacks that fail leave the cause in errno. */
typedef struct band_job {
    int32_t height, band_height;
    size_t scratch_bytes;
    bool (*encode)(void *context, band *);     /* on several threads at once */
    bool (*emit)(void *context, const band *); /* one at a time, from the top */
    void *context;
} band_job;

/* On failure errno has the cause, on whichever thread it arose. */
bool bands_encode(const band_job *job);

/* Grows the band's buffer to at least `capacity`, keeping its bytes. */
bool band_reserve(band *b, size_t capacity);

/* Returns how many rows make a band of about `band_bytes`: at least 1. */
int32_t band_height_for(size_t row_bytes, size_t band_bytes);

#endif
