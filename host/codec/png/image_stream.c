#include "codec/png/image_stream.h"

#include "codec/bytes.h"
#include "codec/png/chunks.h"

/* Reads a chunk's data, or as much as there is room for, with one call that also fetches what
 * follows it: the CRC and the head of the next chunk. */
static bool read_chunk(image_stream *s, size_t *filled, error *err)
{
    enum { JOINT = CHUNK_CRC_SIZE + CHUNK_HEAD_SIZE };
    uint8_t *data = s->input + *filled;
    const size_t size = smaller(s->chunk_left, sizeof s->input - JOINT - *filled);
    const size_t joint = smaller(JOINT, s->file->size - s->offset - size);
    if (s->offset + s->chunk_left + CHUNK_CRC_SIZE > s->file->size)
        return fail_truncated(err);
    if (!input_file_read(s->file, s->offset, data, size + joint, err))
        return false;
    s->crc = chunk_crc(s->crc, data, size);
    s->offset += (int64_t)size;
    s->chunk_left -= size;
    *filled += size;
    if (s->chunk_left > 0)
        return true;

    if (s->crc != load_be(data + size, 4))
        return fail_damaged(err, "a checksum is wrong");
    const uint8_t *head = data + size + CHUNK_CRC_SIZE;
    s->ended = joint < JOINT || !chunk_is(head, "IDAT");
    s->offset += JOINT;
    s->chunk_left = s->ended ? 0 : load_be(head, 4);
    s->crc = chunk_crc(0, "IDAT", 4);
    return true;
}

static bool refill(image_stream *s, error *err)
{
    size_t filled = 0;
    while (!s->ended && filled < sizeof s->input / 2)
        if (!read_chunk(s, &filled, err))
            return false;
    s->inflater.next_in = s->input;
    s->inflater.avail_in = filled;
    return true;
}

bool image_stream_start(image_stream *s, const input_file *file, int64_t first_chunk, error *err)
{
    uint8_t head[CHUNK_HEAD_SIZE];
    if (!input_file_read(file, first_chunk, head, sizeof head, err))
        return false;
    s->file = file;
    s->offset = first_chunk + CHUNK_HEAD_SIZE;
    s->chunk_left = load_be(head, 4);
    s->crc = chunk_crc(0, "IDAT", 4);
    s->ended = false;
    isal_inflate_init(&s->inflater);
    s->inflater.crc_flag = ISAL_ZLIB;
    return true;
}

static bool is_finished(const image_stream *s)
{
    return s->inflater.block_state == ISAL_BLOCK_FINISH;
}

/* Stops short of `size` only where the stream ends, with a checksum that holds. */
static bool inflate_some(image_stream *s, uint8_t *into, uint32_t size, error *err)
{
    struct inflate_state *inflater = &s->inflater;
    inflater->next_out = into;
    inflater->avail_out = size;
    while (inflater->avail_out > 0 && !is_finished(s)) {
        if (inflater->avail_in == 0 && !refill(s, err))
            return false;
        const bool is_starved = inflater->avail_in == 0;
        const int status = isal_inflate(inflater);
        if (status != ISAL_DECOMP_OK)
            return fail_damaged(err, status == ISAL_INCORRECT_CHECKSUM ? "a checksum is wrong"
                                                                       : "they do not decompress");
        if (is_starved && inflater->avail_out > 0 && !is_finished(s))
            return fail_truncated(err);
    }
    return true;
}

bool image_stream_read(image_stream *s, uint8_t *into, size_t size, error *err)
{
    enum { MOST_AT_ONCE = 1 << 30 };
    for (size_t done = 0; done < size; done += MOST_AT_ONCE) {
        if (!inflate_some(s, into + done, smaller(size - done, MOST_AT_ONCE), err))
            return false;
        if (s->inflater.avail_out > 0)
            return fail_damaged(err, "some rows are missing");
    }
    return true;
}

bool image_stream_finish(image_stream *s, error *err)
{
    uint8_t surplus[1 << 14];
    while (!is_finished(s))
        if (!inflate_some(s, surplus, sizeof surplus, err))
            return false;
    while (!s->ended)
        if (!refill(s, err))
            return false;
    return true;
}
