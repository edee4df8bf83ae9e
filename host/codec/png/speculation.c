#include "codec/png/speculation.h"

#include <stdlib.h>
#include <string.h>

/* Chance bits that look like a block fail within this many bytes, of input or of output. */
enum { TRIAL_INPUT = 1 << 13, TRIAL_OUTPUT = 1 << 15 };
/* Blocks are rarely longer than one input. The stream may be waiting, so the search is short. */
enum { MAX_INPUTS_SEARCHED = 3, MAX_TRIALS_PER_INPUT = 2000 };

/* At least 57 bits. */
static uint64_t bits_at(const uint8_t *bytes, size_t bit)
{
    uint64_t bits;
    memcpy(&bits, bytes + bit / 8, sizeof bits);
    return bits >> bit % 8;
}

/* Whether these bits could start a block that has codes of its own and is not the last: the first
 * of those codes, for the lengths of the others, must use every pattern of bits. About one place in
 * a thousand passes. */
static bool may_start_block(const uint8_t *bytes, size_t bit)
{
    enum { DYNAMIC_AND_NOT_LAST = 4, COUNT_AT = 13, LENGTHS_AT = 17, LEAST_COUNT = 4, LONGEST = 7 };
    const uint64_t header = bits_at(bytes, bit);
    if ((header & 7) != DYNAMIC_AND_NOT_LAST)
        return false;
    uint64_t lengths = bits_at(bytes, bit + LENGTHS_AT);
    unsigned patterns = 0;
    for (int left = LEAST_COUNT + (header >> COUNT_AT & 15); left > 0; left--, lengths >>= 3)
        patterns += lengths & 7 ? 1 << (LONGEST - (lengths & 7)) : 0;
    return patterns == 1 << LONGEST;
}

static bool inflate_and_forget(inflater *f)
{
    uint8_t output[TRIAL_OUTPUT];
    size_t made;
    error ignored;
    return inflater_run(f, output, sizeof output, &made, &ignored) && !inflater_is_finished(f);
}

static bool try_block(inflater *f, size_t bit, size_t input_size)
{
    static const uint8_t zeros[ISAL_DEF_HIST_SIZE];
    isal_inflate_init(&f->state);
    isal_inflate_set_dict(&f->state, (uint8_t *)zeros, sizeof zeros);
    f->state.read_in = f->input[bit / 8] >> bit % 8;
    f->state.read_in_length = 8 - (int)(bit % 8);
    f->state.next_in = f->input + bit / 8 + 1;
    f->state.avail_in = input_size - bit / 8 - 1;
    return inflate_and_forget(f);
}

static bool enter_block_in_input(inflater *f)
{
    const size_t size = f->state.avail_in;
    int trials = 0;
    for (size_t bit = 0; bit / 8 + TRIAL_INPUT < size && trials < MAX_TRIALS_PER_INPUT; bit++) {
        if (!may_start_block(f->input, bit))
            continue;
        if (try_block(f, bit, size))
            return true;
        trials++;
    }
    return false;
}

static bool enter_block_after(inflater *f, int64_t offset)
{
    error ignored;
    for (int searched = 0; searched < MAX_INPUTS_SEARCHED; searched += f->offset >= offset) {
        if (f->has_no_more_chunks || !inflater_refill(f, &ignored))
            return false;
        if (f->offset >= offset && enter_block_in_input(f))
            return true;
    }
    return false;
}

static bool has_arrived(const speculation *s)
{
    const inflater *f = &s->inflater;
    return inflater_is_finished(f) || (f->is_drained && f->offset >= s->stop);
}

/* Damage is left for the stream to find, which can tell it from a false start. */
static size_t inflate_stretch(speculation *s)
{
    inflater *f = &s->inflater;
    while (!f->is_drained)
        if (!inflate_and_forget(f))
            return 0;
    s->first_offset = f->offset;
    s->first_bits = f->state.read_in_length;
    error ignored;
    size_t size = 0;
    for (size_t made; size < s->capacity && !has_arrived(s); size += made)
        if (!inflater_run(f, s->output + size, s->capacity - size, &made, &ignored))
            return 0;
    return size;
}

void speculation_run(speculation *s, const input_file *file, int64_t first_chunk)
{
    error ignored;
    pthread_mutex_lock(&s->lock);
    s->output = s->is_cancelled ? NULL : malloc(s->capacity);
    if (s->output && inflater_start(&s->inflater, file, first_chunk, &ignored) &&
        enter_block_after(&s->inflater, s->start))
        s->size = inflate_stretch(s);
    pthread_mutex_unlock(&s->lock);
}

void speculation_join(speculation *s)
{
    pthread_mutex_lock(&s->lock);
    s->is_cancelled = true;
    pthread_mutex_unlock(&s->lock);
}
