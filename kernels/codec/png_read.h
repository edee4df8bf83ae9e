/* Undoes a PNG's row filters. png_read_split deals the inflated rows out to the image's planes, and
 * png_read_unfilter then turns the differences there into samples, in place.
 *
 * A byte needs those to its left and above it, so a block sweeps each plane with a diagonal wave.
 * Each thread takes a row, a chunk at each step, one chunk behind the thread above it. */
#ifndef KERNELS_CODEC_PNG_READ_H
#define KERNELS_CODEC_PNG_READ_H

#include <imgfilter/types.h>

enum { UNFILTER_ROWS = 512, UNFILTER_CHUNK_BYTES = 16 };

/* The inflated rows. Each starts with its filter's number. */
typedef struct png_rows_layout {
    int32_t row_size, pixel_size;
} png_rows_layout;

/* A thread starts a new row every `period` steps, when it has ended one and the row above the new
 * one has begun. */
typedef struct unfilter_wave {
    int32_t row_chunks, period, steps;
} unfilter_wave;

IMF_ANYWHERE_ unfilter_wave plan_unfilter_wave(int32_t row_bytes, int32_t height)
{
    unfilter_wave wave;
    wave.row_chunks = (row_bytes - 1) / UNFILTER_CHUNK_BYTES + 1;
    wave.period = wave.row_chunks > UNFILTER_ROWS ? wave.row_chunks : (int32_t)UNFILTER_ROWS;
    const int32_t last_row = height - 1;
    wave.steps =
        last_row / UNFILTER_ROWS * wave.period + last_row % UNFILTER_ROWS + wave.row_chunks;
    return wave;
}

#endif
