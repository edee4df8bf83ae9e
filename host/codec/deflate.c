#include "codec/deflate.h"

#include "codec/bytes.h"

#include <errno.h>
#include <isa-l/igzip_lib.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

/* Both libraries count in 32 bits, and one row can be longer than that. */
enum { MAX_PIECE_BYTES = 1 << 30 };

typedef struct fast_deflater {
    struct isal_zstream stream;
    _Alignas(16) uint8_t level_buffer[ISAL_DEF_LVL1_DEFAULT];
} fast_deflater;

size_t deflate_scratch_bytes(void)
{
    return divide_up(sizeof(fast_deflater), 64) * 64;
}

size_t deflate_band_bytes(compression level)
{
    return level == COMPRESSION_SMALL ? 1 << 20 : 1 << 18;
}

bool deflate_start(band *b)
{
    static const uint8_t header[] = {0x78, 0x01};
    if (!band_reserve(b, sizeof header))
        return false;
    memcpy(b->bytes, header, sizeof header);
    b->size = sizeof header;
    return true;
}

static bool append_fast(band *b, blob input, size_t room, bool ends_stream)
{
    fast_deflater *deflater = (fast_deflater *)b->scratch;
    struct isal_zstream *stream = &deflater->stream;
    isal_deflate_stateless_init(stream);
    stream->level = 1;
    stream->level_buf = deflater->level_buffer;
    stream->level_buf_size = sizeof deflater->level_buffer;
    stream->end_of_stream = ends_stream;
    stream->flush = ends_stream ? NO_FLUSH : FULL_FLUSH;
    stream->next_in = (uint8_t *)input.data;
    stream->avail_in = input.size;
    stream->next_out = b->bytes + b->size;
    stream->avail_out = room;
    if (isal_deflate_stateless(stream) != COMP_OK) {
        errno = EIO;
        return false;
    }
    b->size += room - stream->avail_out;
    return true;
}

static bool append_with_zlib(band *b, blob input, size_t room, int level, bool ends_stream)
{
    z_stream stream = {.next_in = input.data,
                       .avail_in = input.size,
                       .next_out = b->bytes + b->size,
                       .avail_out = room};
    if (deflateInit2(&stream, level, Z_DEFLATED, -MAX_WBITS, MAX_MEM_LEVEL, Z_FILTERED) != Z_OK) {
        errno = ENOMEM;
        return false;
    }
    const int status = deflate(&stream, ends_stream ? Z_FINISH : Z_SYNC_FLUSH);
    b->size += room - stream.avail_out;
    deflateEnd(&stream);
    errno = EIO;
    return status == (ends_stream ? Z_STREAM_END : Z_OK) && stream.avail_out > 0;
}

static bool append_piece(band *b, blob input, compression level, bool ends_stream)
{
    const size_t room = input.size + input.size / 8 + 1024;
    if (!band_reserve(b, b->size + room + ZLIB_TRAILER_SIZE))
        return false;
    if (level == COMPRESSION_SMALL)
        return append_with_zlib(b, input, room, Z_BEST_COMPRESSION, ends_stream);
    if (level == COMPRESSION_NONE)
        return append_with_zlib(b, input, room, Z_NO_COMPRESSION, ends_stream);
    return append_fast(b, input, room, ends_stream);
}

bool deflate_append(band *b, blob input, compression level, bool ends_stream)
{
    b->checksum = isal_adler32(1, input.data, input.size);
    for (size_t done = 0; done < input.size; done += MAX_PIECE_BYTES) {
        const blob piece = {input.data + done, smaller(input.size - done, MAX_PIECE_BYTES)};
        if (!append_piece(b, piece, level, ends_stream && done + piece.size == input.size))
            return false;
    }
    return true;
}
