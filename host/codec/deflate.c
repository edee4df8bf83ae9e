#include "codec/deflate.h"

#include "codec/bytes.h"

#include <errno.h>
#include <isa-l/igzip_lib.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

/* Both libraries count in 32 bits, and one row can be longer than that. */
enum { MOST_AT_ONCE = 1 << 30 };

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

/* Whether fewer than half of some scattered bytes are zero: so in a photograph, not a drawing. */
static bool is_noisy(blob differences)
{
    enum { STRIDE = 61 };
    size_t zeros = 0;
    for (size_t at = 0; at < differences.size; at += STRIDE)
        zeros += differences.data[at] == 0;
    return 2 * zeros * STRIDE < differences.size;
}

static bool append_fast(band *b, deflate_piece piece, size_t room)
{
    /* ISA-L takes every match that it finds. In noise they are chance, and a far one costs more
     * bits than it saves: looking only near makes a photograph up to a tenth smaller. */
    enum { NEAR_WINDOW_BITS = 5 };
    fast_deflater *deflater = (fast_deflater *)b->scratch;
    struct isal_zstream *stream = memset(&deflater->stream, 0, sizeof *stream);
    isal_deflate_stateless_init(stream);
    stream->hist_bits = piece.holds_differences && is_noisy(piece.input) ? NEAR_WINDOW_BITS : 0;
    stream->level = 1;
    stream->level_buf = deflater->level_buffer;
    stream->level_buf_size = sizeof deflater->level_buffer;
    stream->end_of_stream = piece.ends_stream;
    stream->flush = piece.ends_stream ? NO_FLUSH : FULL_FLUSH;
    stream->next_in = (uint8_t *)piece.input.data;
    stream->avail_in = piece.input.size;
    stream->next_out = b->bytes + b->size;
    stream->avail_out = room;
    if (isal_deflate_stateless(stream) != COMP_OK) {
        errno = EIO;
        return false;
    }
    b->size += room - stream->avail_out;
    return true;
}

static bool append_with_zlib(band *b, deflate_piece piece, size_t room)
{
    const int level = piece.level == COMPRESSION_SMALL ? Z_BEST_COMPRESSION : Z_NO_COMPRESSION;
    const int strategy = piece.holds_differences ? Z_FILTERED : Z_DEFAULT_STRATEGY;
    z_stream stream = {.next_in = piece.input.data,
                       .avail_in = piece.input.size,
                       .next_out = b->bytes + b->size,
                       .avail_out = room};
    if (deflateInit2(&stream, level, Z_DEFLATED, -MAX_WBITS, MAX_MEM_LEVEL, strategy) != Z_OK) {
        errno = ENOMEM;
        return false;
    }
    const int status = deflate(&stream, piece.ends_stream ? Z_FINISH : Z_SYNC_FLUSH);
    b->size += room - stream.avail_out;
    deflateEnd(&stream);
    errno = EIO;
    return status == (piece.ends_stream ? Z_STREAM_END : Z_OK) && stream.avail_out > 0;
}

bool deflate_append(band *b, deflate_piece piece)
{
    const bool uses_zlib = piece.level == COMPRESSION_SMALL || piece.level == COMPRESSION_NONE;
    const blob input = piece.input;
    b->checksum = isal_adler32(1, input.data, input.size);
    for (size_t done = 0; done < input.size; done += MOST_AT_ONCE) {
        deflate_piece part = piece;
        part.input = (blob){input.data + done, smaller(input.size - done, MOST_AT_ONCE)};
        part.ends_stream &= done + part.input.size == input.size;
        const size_t room = part.input.size + part.input.size / 8 + 1024;
        if (!band_reserve(b, b->size + room + ZLIB_TRAILER_SIZE) ||
            !(uses_zlib ? append_with_zlib(b, part, room) : append_fast(b, part, room)))
            return false;
    }
    return true;
}
