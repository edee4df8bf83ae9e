#include "thin_flood.h"

enum { STEPS_PER_LOOK_FOR_CANCEL = 1 << 12 };

/* A word's state is 0 unless it is queued. It is then stale, or has a bit for each pass that would
 * set some of its pixels. */
enum { WORD_STALE = 1 << STEP_PASSES };

typedef struct queued_word {
    int32_t at;
    uint64_t settable, added; /* by any pass, and by the one in hand */
} queued_word;

IMF_FN void queue_word(thin_flood *f, int32_t at, uint64_t pixels)
{
    if (!(f->waiting[at] & pixels))
        return;
    if (!f->states[at])
        f->queue[f->count++].at = at;
    f->states[at] = WORD_STALE;
}

IMF_FN three_rows rows_around(const uint64_t *word, int length)
{
    return (three_rows){padded_row(word - 1, length), padded_row(word, length),
                        padded_row(word + 1, length)};
}

/* Brings the stale words up to date, and drops those that no pass could change. Returns the union
 * of the others' states. */
IMF_FN uint32_t try_words(thin_flood *f, int length)
{
    uint32_t any = 0;
    for (int32_t i = 0; i < f->count;) {
        queued_word *word = &f->queue[i];
        uint32_t passes = f->states[word->at];
        if (passes == WORD_STALE) {
            const three_rows set = rows_around(f->set + word->at, length);
            word->settable = settable_pixels(set) & f->waiting[word->at];
            passes = 0;
            IMF_UNROLL
            for (int pass = 0; pass < STEP_PASSES; pass++)
                passes |= ((word->settable & set_behind(set, pass)) != 0) << pass;
            f->states[word->at] = (uint16_t)passes;
        }
        any |= passes;
        if (passes)
            i++;
        else
            *word = f->queue[--f->count];
    }
    return any;
}

/* Every word decides before any changes. */
IMF_FN void take_queued_pass(thin_flood *f, int length, int pass)
{
    const int32_t count = f->count;
    for (queued_word *word = f->queue; word < f->queue + count; word++) {
        word->added = 0;
        if (f->states[word->at] >> pass & 1)
            word->added = word->settable & set_behind(rows_around(f->set + word->at, length), pass);
    }
    for (int32_t i = 0; i < count; i++) {
        const uint64_t added = f->queue[i].added, near = added | added << 1 | added >> 1;
        const int32_t at = f->queue[i].at;
        if (!added)
            continue;
        f->set[at] |= added;
        f->waiting[at] &= ~added;
        f->states[at] = WORD_STALE;
        for (int32_t row = at - 1; row <= at + 1; row++) {
            queue_word(f, row, near);
            if (!(near & ~TILE_BITS))
                continue;
            queue_word(f, row - length, near << FLOOD_TILE_WIDTH);
            queue_word(f, row + length, near >> FLOOD_TILE_WIDTH);
        }
    }
}

/* Along a straight line only one pass in eight sets a pixel, and the others are passed over. */
static void flood_words(const imf_job *job, thin_flood f, int32_t words, int length)
{
    for (int32_t at = 0; at < words; at++) {
        f.states[at] = 0;
        queue_word(&f, at, TILE_BITS);
    }
    uint32_t passes = try_words(&f, length);
    for (int64_t steps = 0; passes; steps++) {
        if (steps % STEPS_PER_LOOK_FOR_CANCEL == 0 && imf_cancelled(job))
            return;
        IMF_UNROLL
        for (int pass = 0; pass < STEP_PASSES; pass++) {
            if (!(passes >> pass & 1))
                continue;
            take_queued_pass(&f, length, pass);
            passes = try_words(&f, length);
        }
    }
}

imf_status flood_thin_parts(const imf_job *job, flood_grid grid, imf_buffer waiting, imf_buffer set,
                            thin_flood *f)
{
    const uint64_t words = set.width;
    if (!f->set)
        *f = (thin_flood){.set = imf_memory(job, words * sizeof *f->set),
                          .waiting = imf_memory(job, words * sizeof *f->waiting),
                          .states = imf_memory(job, words * sizeof *f->states),
                          .queue = imf_memory(job, words * sizeof *f->queue)};
    imf_read(job, waiting, f->waiting);
    const imf_status status = imf_read(job, set, f->set);
    if (status != IMF_OK)
        return status;
    flood_words(job, *f, set.width, strip_length(grid));
    return imf_write(job, set, f->set);
}
