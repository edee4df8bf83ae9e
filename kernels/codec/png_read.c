#include "png_read.h"

#include "common/atomics.h"
#include "common/warp.h"
#include "png_filters.h"

/* Over rows. `found` arrives as 0. */
IMF_KERNEL(png_read_find_unknown_filters, (const uint8_t *, rows), (png_rows_layout, layout),
           (uint32_t *, found))
{
    if (rows[x * layout.row_size] >= FILTER_COUNT)
        store_shared_word(found, true);
}

/* Over pixels. The planes take a pixel's samples from `first_sample` on. */
IMF_KERNEL(png_read_split, (const uint8_t *, rows), (png_rows_layout, layout), (int, first_sample),
           (imf_dst, planes))
{
    const int size = imf_type_size(planes.type);
    const uint8_t *at =
        rows + y * layout.row_size + 1 + x * layout.pixel_size + first_sample * size;
    for (int plane = 0; plane < planes.depth; plane++, at += size)
        imf_put_raw(planes, x, y, plane, size == 1 ? at[0] : at[0] << 8 | at[1]);
}

/* Rows are aligned and padded, so a chunk moves as a whole even at the end of one. */
typedef struct __attribute__((aligned(UNFILTER_CHUNK_BYTES), may_alias)) chunk {
    uint32_t words[UNFILTER_CHUNK_BYTES / 4];
} chunk;

/* What a thread carries from one chunk of its row to the next. */
typedef struct row_progress {
    uint32_t filter;
    uint32_t left, corner; /* the words that ended the chunk before, and the one above that */
} row_progress;

/* Byte i of a chunk, where i may reach back into the word before it. */
IMF_FN int byte_of(const chunk *c, uint32_t word_before, int i)
{
    const uint32_t word = i < 0 ? word_before : c->words[i / 4];
    return (int)(word >> 8 * (i & 3) & 0xff);
}

/* The rows of a warp have different filters, so each prediction is selected without a branch. */
IMF_FN int predict(uint32_t filter, int left, int up, int corner)
{
    const int nearest = paeth(left, up, corner);
    const int wanted_left = filter == FILTER_SUB || filter == FILTER_AVERAGE ? left : 0;
    const int wanted_up = filter == FILTER_UP || filter == FILTER_AVERAGE ? up : 0;
    const int linear = (wanted_left + wanted_up) >> (filter == FILTER_AVERAGE);
    return filter == FILTER_PAETH ? nearest : linear;
}

IMF_FN void unfilter_chunk(imf_dst planes, int index, int y, int z, row_progress *row)
{
    const int step = imf_type_size(planes.type);
    const chunk zeros = {{0}};
    chunk *at = (chunk *)IMF_ROW(planes, y, z) + index;
    const chunk differences = *at;
    chunk above = zeros, samples = zeros;
    if (y > 0)
        above = ((const chunk *)IMF_ROW(planes, y - 1, z))[index];
    const row_progress before = *row;

    IMF_UNROLL
    for (int i = 0; i < UNFILTER_CHUNK_BYTES; i++) {
        const int predicted =
            predict(before.filter, byte_of(&samples, before.left, i - step), byte_of(&above, 0, i),
                    byte_of(&above, before.corner, i - step));
        const uint32_t sample = (byte_of(&differences, 0, i) + predicted) & 0xff;
        samples.words[i / 4] |= sample << 8 * (i & 3);
    }
    *at = samples;
    row->left = samples.words[UNFILTER_CHUNK_BYTES / 4 - 1];
    row->corner = above.words[UNFILTER_CHUNK_BYTES / 4 - 1];
}

/* Over planes, along z. */
IMF_TUNED_KERNEL(png_read_unfilter, IMF_BLOCK(UNFILTER_ROWS, 1), IMF_TILE(1, 1),
                 (const uint8_t *, rows), (png_rows_layout, layout), (unfilter_wave, wave),
                 (imf_dst, planes))
{
    BLOCK_SHARED row_progress progress[UNFILTER_ROWS];
    /* This loop counts the steps of thread 0, and thread t is t steps behind it. */
    for (int step = 0, lap = 0, lap_step = 0; step < wave.steps; step++) {
        FOR_BLOCK (t, UNFILTER_ROWS) {
            const bool is_lapped = t > lap_step;
            const int index = lap_step - t + (is_lapped ? wave.period : 0);
            const int y = (lap - is_lapped) * UNFILTER_ROWS + t;
            if (y < 0 || y >= planes.height || index >= wave.row_chunks)
                continue;
            if (index == 0) {
                const row_progress start = {rows[y * layout.row_size], 0, 0};
                progress[t] = start;
            }
            unfilter_chunk(planes, index, y, tile.z, &progress[t]);
        }
        block_sync();
        if (++lap_step == wave.period) {
            lap_step = 0;
            lap++;
        }
    }
}
