#include "codec/png/inflater.h"

#include "codec/bytes.h"
#include "codec/png/chunks.h"

#include <string.h>

/* Reads a chunk's data, or as much as there is room for, with one call that also fetches what
 * follows it: the CRC and the head of the next chunk. */
static bool read_chunk(inflater *f, size_t *filled, error *err)
{
    enum { JOINT = CHUNK_CRC_SIZE + CHUNK_HEAD_SIZE };
    uint8_t *data = f->input + *filled;
    const size_t size = smaller(f->chunk_left, sizeof f->input - JOINT - *filled);
    const size_t joint = smaller(JOINT, f->file->size - f->offset - size);
    if (f->offset + f->chunk_left + CHUNK_CRC_SIZE > f->file->size)
        return fail_truncated(err);
    if (!input_file_read(f->file, f->offset, data, size + joint, err))
        return false;
    f->crc = chunk_crc(f->crc, data, size);
    f->offset += (int64_t)size;
    f->chunk_left -= size;
    *filled += size;
    if (f->chunk_left > 0)
        return true;

    if (f->crc != load_be(data + size, 4))
        return fail_damaged(err, "a checksum is wrong");
    const uint8_t *head = data + size + CHUNK_CRC_SIZE;
    f->has_no_more_chunks = joint < JOINT || !chunk_is(head, "IDAT");
    f->offset += JOINT;
    f->chunk_left = f->has_no_more_chunks ? 0 : load_be(head, 4);
    f->crc = chunk_crc(0, "IDAT", 4);
    return true;
}

bool inflater_refill(inflater *f, error *err)
{
    size_t filled = 0;
    while (!f->has_no_more_chunks && filled < sizeof f->input / 2)
        if (!read_chunk(f, &filled, err))
            return false;
    f->state.next_in = f->input;
    f->state.avail_in = filled;
    return true;
}

bool inflater_start(inflater *f, const input_file *file, int64_t first_chunk, error *err)
{
    uint8_t head[CHUNK_HEAD_SIZE];
    if (!input_file_read(file, first_chunk, head, sizeof head, err))
        return false;
    f->file = file;
    f->offset = first_chunk + CHUNK_HEAD_SIZE;
    f->chunk_left = load_be(head, 4);
    f->crc = chunk_crc(0, "IDAT", 4);
    f->has_no_more_chunks = false;
    f->is_drained = true;
    isal_inflate_init(&f->state);
    return true;
}

bool inflater_run(inflater *f, uint8_t *into, size_t size, size_t *made, error *err)
{
    enum { MOST_AT_ONCE = 1 << 30 };
    struct inflate_state *state = &f->state;
    if (f->is_drained && state->avail_in == 0 && !inflater_refill(f, err))
        return false;
    const bool is_starved = f->is_drained && state->avail_in == 0;
    state->next_out = into;
    state->avail_out = smaller(size, MOST_AT_ONCE);
    if (isal_inflate(state) != ISAL_DECOMP_OK)
        return fail_damaged(err, "they do not decompress");
    *made = state->next_out - into;
    f->is_drained = state->avail_in == 0 && state->avail_out > 0;
    if (!is_starved || *made > 0 || inflater_is_finished(f))
        return true;
    return fail_truncated(err);
}

bool inflater_take_input(inflater *f, uint8_t *into, size_t size, size_t *taken, error *err)
{
    struct inflate_state *state = &f->state;
    for (*taken = 0; *taken < size && (state->avail_in > 0 || !f->has_no_more_chunks);) {
        if (state->avail_in == 0 && !inflater_refill(f, err))
            return false;
        const size_t count = smaller(state->avail_in, size - *taken);
        memcpy(into + *taken, state->next_in, count);
        state->next_in += count;
        state->avail_in -= count;
        *taken += count;
    }
    return true;
}

/* ISA-L may have read some of the bytes ahead, after the last bits of the data. */
static bool take_byte(inflater *f, uint8_t *byte, error *err)
{
    struct inflate_state *state = &f->state;
    if (state->read_in_length >= 8) {
        *byte = (uint8_t)(state->read_in >> state->read_in_length % 8);
        state->read_in >>= 8;
        state->read_in_length -= 8;
        return true;
    }
    if (state->avail_in == 0 && !inflater_refill(f, err))
        return false;
    if (state->avail_in == 0)
        return fail_truncated(err);
    *byte = *state->next_in++;
    state->avail_in--;
    return true;
}

bool inflater_take_number(inflater *f, int bytes, uint32_t *number, error *err)
{
    *number = 0;
    for (uint8_t byte; bytes > 0; bytes--) {
        if (!take_byte(f, &byte, err))
            return false;
        *number = *number << 8 | byte;
    }
    return true;
}
