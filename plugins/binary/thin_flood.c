#include "thin_flood.h"

enum { PASSES_PER_LOOK_FOR_CANCEL = 1 << 12 };

static inline void queue_word(thin_flood *f, int32_t at, uint64_t pixels)
{
    if (f->waiting[at] & pixels && !f->is_queued[at]) {
        f->is_queued[at] = true;
        f->queue[f->count++] = at;
    }
}

/* Finds what a pass adds to each word, and drops the words that no pass could change. */
IMF_FN void try_words(thin_flood *f, int length, int direction)
{
    int32_t kept = 0;
    for (int32_t i = 0; i < f->count; i++) {
        const int32_t at = f->queue[i];
        const uint64_t *word = f->set + at;
        const three_rows set = {padded_row(word - 1, length), padded_row(word, length),
                                padded_row(word + 1, length)};
        const uint64_t settable = settable_pixels(set) & f->waiting[at];
        f->is_queued[at] = settable != 0;
        f->queue[kept] = at;
        f->added[kept] = settable & set_toward(set, opposite(direction));
        kept += settable != 0;
    }
    f->count = kept;
}

IMF_FN void set_words(thin_flood *f, int length)
{
    for (int32_t i = 0, count = f->count; i < count; i++) {
        const uint64_t added = f->added[i], near = added | added << 1 | added >> 1;
        const int32_t at = f->queue[i];
        if (!added)
            continue;
        f->set[at] |= added;
        f->waiting[at] &= ~added;
        for (int32_t row = at - 1; row <= at + 1; row++) {
            queue_word(f, row, near);
            if (!(near & ~TILE_BITS))
                continue;
            queue_word(f, row - length, near << FLOOD_TILE_WIDTH);
            queue_word(f, row + length, near >> FLOOD_TILE_WIDTH);
        }
    }
}

static void flood_words(const imf_job *job, thin_flood f, int32_t words, int length)
{
    for (int32_t at = 0; at < words; at++) {
        f.is_queued[at] = false;
        queue_word(&f, at, TILE_BITS);
    }
    for (int64_t passes = 0; f.count > 0; passes += STEP_PASSES) {
        if (passes % PASSES_PER_LOOK_FOR_CANCEL == 0 && imf_cancelled(job))
            return;
        IMF_UNROLL
        for (int pass = 0; pass < STEP_PASSES; pass++) {
            try_words(&f, length, direction_of_pass(pass));
            set_words(&f, length);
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
                          .is_queued = imf_memory(job, words * sizeof *f->is_queued),
                          .queue = imf_memory(job, words * sizeof *f->queue),
                          .added = imf_memory(job, words * sizeof *f->added)};
    imf_read(job, waiting, f->waiting);
    const imf_status status = imf_read(job, set, f->set);
    if (status != IMF_OK)
        return status;
    flood_words(job, *f, set.width, strip_length(grid));
    return imf_write(job, set, f->set);
}
