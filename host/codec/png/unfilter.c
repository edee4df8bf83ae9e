/* A pixel waits for those to its left and above it, so a row cannot be vectorised; but a diagonal
 * can. Many rows therefore advance together as a wave, each a pixel behind the one above. */
#include "codec/png/unfilter.h"

#include "base/numbers.h"
#include "codec/png/predict.h"

#include <string.h>

enum { DIAGONAL_BYTES = 96, STEPS_AT_ONCE = 128 };
/* Pixels of any size are copied as words, and the next one covers what was too much. */
enum { WORD = UNFILTER_SLACK };

/* At step s, pixel r of a diagonal is pixel s - r of the wave's row r. */
typedef struct diagonal {
    _Alignas(32) uint8_t margin[32]; /* stands for a row before the first */
    uint8_t bytes[DIAGONAL_BYTES];
} diagonal;

typedef struct wave {
    uint8_t *rows[DIAGONAL_BYTES]; /* the first is already unfiltered */
    int row_count, pixel_bytes;
    int64_t width;
    uint8_t filters[DIAGONAL_BYTES]; /* for each byte of a diagonal */
    /* Two earlier steps, those at hand, and room for a last word. */
    diagonal steps[2 + STEPS_AT_ONCE + 1];
} wave;

int unfilter_rows_at_once(int pixel_bytes)
{
    return DIAGONAL_BYTES / pixel_bytes - 1;
}

static uint8_t *place_of(wave *w, int row, int64_t step)
{
    return (uint8_t *)&w->steps[2 + step] + offsetof(diagonal, bytes) + row * w->pixel_bytes;
}

ALWAYS_INLINE void copy_words(uint8_t *to, size_t to_step, const uint8_t *from, size_t from_step,
                              int64_t count)
{
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++, to += to_step, from += from_step)
        memcpy(to, from, WORD);
}

/* Pixels to the left of the image are 0. What lies to its right does not matter. */
static void load_steps(wave *w, int64_t first_step)
{
    static const uint8_t zeros[WORD];
    for (int r = 0; r < w->row_count; r++) {
        const int64_t x = first_step - r, outside = smaller(larger(-x, 0), STEPS_AT_ONCE);
        const int64_t inside = smaller(w->width - x, STEPS_AT_ONCE) - outside;
        copy_words(place_of(w, r, 0), sizeof(diagonal), zeros, 0, outside);
        if (inside > 0)
            copy_words(place_of(w, r, outside), sizeof(diagonal),
                       w->rows[r] + (x + outside) * w->pixel_bytes, w->pixel_bytes, inside);
    }
}

static void store_steps(wave *w, int64_t first_step)
{
    for (int r = 1; r < w->row_count; r++) {
        const int64_t x = first_step - r;
        const int64_t x0 = larger(x, 0), x1 = smaller(x + STEPS_AT_ONCE, w->width);
        if (x0 >= x1)
            continue;
        uint8_t *end = w->rows[r] + x1 * w->pixel_bytes, after_end[WORD];
        memcpy(after_end, end, WORD);
        copy_words(w->rows[r] + x0 * w->pixel_bytes, w->pixel_bytes, place_of(w, r, x0 - x),
                   sizeof(diagonal), x1 - x0);
        memcpy(end, after_end, WORD);
    }
}

ALWAYS_INLINE void add_predictions(uint8_t *restrict bytes, const uint8_t *filters,
                                   const uint8_t *left, const uint8_t *up, const uint8_t *corner)
{
    for (int i = 0; i < DIAGONAL_BYTES; i++)
        bytes[i] += predict(filters[i], left[i], up[i], corner[i]);
}

ALWAYS_INLINE void take_steps_loop(wave *w, int count)
{
    for (int step = 0; step < count; step++)
        add_predictions(place_of(w, 0, step), w->filters, place_of(w, 0, step - 1),
                        place_of(w, -1, step - 1), place_of(w, -1, step - 2));
}

static void take_steps(wave *w, int count);
VECTORISED(take_steps, (wave * w, int count), (w, count))

static void unfilter_wave(uint8_t *rows, int count, const uint8_t *above, size_t size,
                          int pixel_bytes)
{
    wave w = {.rows = {(uint8_t *)above},
              .row_count = 1 + count,
              .pixel_bytes = pixel_bytes,
              .width = (int64_t)size / pixel_bytes};
    for (int r = 1; r <= count; r++, rows += 1 + size) {
        memset(w.filters + r * pixel_bytes, rows[0], pixel_bytes);
        w.rows[r] = rows + 1;
    }
    const int64_t steps = w.width + count;
    for (int64_t step = 0; step < steps; step += STEPS_AT_ONCE) {
        load_steps(&w, step);
        take_steps(&w, (int)smaller(steps - step, STEPS_AT_ONCE));
        store_steps(&w, step);
        memcpy(w.steps, w.steps + STEPS_AT_ONCE, 2 * sizeof(diagonal));
    }
}

/* False unless the row's filter is undone faster without a wave. */
static bool unfilter_alone(row_filter filter, uint8_t *row, const uint8_t *above, size_t size,
                           int pixel_bytes)
{
    if (filter == FILTER_UP) {
        for (size_t i = 0; i < size; i++)
            row[i] += above[i];
        return true;
    }
    if (filter == FILTER_SUB && pixel_bytes == 1) {
        uint8_t left = 0;
        for (size_t i = 0; i < size; i++)
            row[i] = left += row[i];
        return true;
    }
    return filter == FILTER_NONE;
}

void unfilter_rows(uint8_t *rows, int32_t count, const uint8_t *above, size_t size, int pixel_bytes)
{
    while (count > 0) {
        int done = 1;
        if (!unfilter_alone(rows[0], rows + 1, above, size, pixel_bytes)) {
            done = (int)smaller(count, unfilter_rows_at_once(pixel_bytes));
            unfilter_wave(rows, done, above, size, pixel_bytes);
        }
        rows += done * (1 + size);
        above = rows - size;
        count -= done;
    }
}
