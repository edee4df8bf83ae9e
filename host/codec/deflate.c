#include "codec/deflate.h"

#include "codec/bytes.h"
#include "codec/huffman.h"

#include <errno.h>
#include <isa-l/igzip_lib.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

/* ISA-L and zlib count in 32 bits, and one row can be longer than that. */
enum { MOST_AT_ONCE = 1 << 30 };

/* A sample of a piece is this many runs of bytes, spread evenly over it. */
enum { SAMPLE_RUNS = 16, SAMPLE_RUN = 768 };

typedef struct fast_deflater {
    struct isal_zstream stream;
    _Alignas(16) uint8_t level_buffer[ISAL_DEF_LVL1_DEFAULT];
} fast_deflater;

size_t deflate_scratch_bytes(void)
{
    return round_up(larger(sizeof(fast_deflater), sizeof(huffman_pairs)), 64);
}

size_t deflate_band_bytes(compression level)
{
    return level == COMPRESSION_SMALL ? 1 << 20 : 1 << 18;
}

bool deflate_start(band *b)
{
    if (!band_reserve(b, sizeof ZLIB_HEADER))
        return false;
    memcpy(b->bytes, ZLIB_HEADER, sizeof ZLIB_HEADER);
    b->size = sizeof ZLIB_HEADER;
    return true;
}

static bool make_room(band *b, size_t room)
{
    return band_reserve(b, b->size + room + ZLIB_TRAILER_SIZE);
}

/* Returns more bytes than ISA-L or zlib writes for the worst input of this size. */
static size_t library_bound(size_t size)
{
    return size + size / 8 + 1024;
}

static bool append_without_matches(band *b, deflate_piece piece, const huffman_table *table)
{
    if (!make_room(b, huffman_bound(piece.input.size)))
        return false;
    b->size += huffman_encode(table, piece.input, piece.ends_stream, (huffman_pairs *)b->scratch,
                              b->bytes + b->size);
    return true;
}

/* With no history, ISA-L hashes an address in place of the third byte, so its output would now and
 * then differ from run to run. The first byte is therefore stored, and given to it as history. */
static bool append_with_isal(band *b, deflate_piece piece)
{
    uint8_t *input = (uint8_t *)piece.input.data;
    const uint8_t stored_block[] = {0, 1, 0, 0xfe, 0xff, input[0]};
    const size_t room = library_bound(piece.input.size);
    if (!make_room(b, sizeof stored_block + room))
        return false;
    memcpy(b->bytes + b->size, stored_block, sizeof stored_block);
    b->size += sizeof stored_block;

    fast_deflater *deflater = (fast_deflater *)b->scratch;
    /* ISA-L's initialiser does not set every member. */
    struct isal_zstream *stream = memset(&deflater->stream, 0, sizeof *stream);
    isal_deflate_init(stream);
    stream->level = 1;
    stream->level_buf = deflater->level_buffer;
    stream->level_buf_size = sizeof deflater->level_buffer;
    stream->end_of_stream = piece.ends_stream;
    stream->flush = piece.ends_stream ? NO_FLUSH : FULL_FLUSH;
    stream->next_in = input + 1;
    stream->avail_in = piece.input.size - 1;
    stream->next_out = b->bytes + b->size;
    stream->avail_out = room;
    if (isal_deflate_set_dict(stream, input, 1) != COMP_OK || isal_deflate(stream) != COMP_OK ||
        stream->avail_in != 0 || stream->avail_out == 0) {
        errno = EIO;
        return false;
    }
    b->size += room - stream->avail_out;
    return true;
}

static bool append_with_zlib(band *b, deflate_piece piece)
{
    const size_t room = library_bound(piece.input.size);
    if (!make_room(b, room))
        return false;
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
    const int expected = piece.ends_stream ? Z_STREAM_END : Z_OK;
    if (status != expected || stream.avail_out == 0) {
        errno = EIO;
        return false;
    }
    return true;
}

/* ISA-L takes every match that it finds. In a photograph's differences most are chance, and cost
 * more bits than they save, as well as most of the time. So a sample is measured both ways. */
static bool append_differences(band *b, deflate_piece piece)
{
    uint8_t bytes[SAMPLE_RUNS * SAMPLE_RUN];
    const size_t spacing = (piece.input.size - SAMPLE_RUN) / (SAMPLE_RUNS - 1);
    for (int i = 0; i < SAMPLE_RUNS; i++)
        memcpy(bytes + i * SAMPLE_RUN, piece.input.data + i * spacing, SAMPLE_RUN);
    const blob sample = {bytes, sizeof bytes};

    const size_t start = b->size;
    if (!append_with_isal(b, (deflate_piece){.input = sample}))
        return false;
    const size_t with_matches = b->size - start;
    b->size = start;

    huffman_table table;
    huffman_fit(piece.input, &table);
    const bool matches_pay = with_matches + with_matches / 20 < huffman_measure(&table, sample);
    if (matches_pay)
        return append_with_isal(b, piece);
    return append_without_matches(b, piece, &table);
}

static bool append(band *b, deflate_piece piece)
{
    if (piece.level == COMPRESSION_SMALL || piece.level == COMPRESSION_NONE)
        return append_with_zlib(b, piece);
    const bool is_worth_sampling = piece.input.size >= 4 * SAMPLE_RUNS * SAMPLE_RUN;
    if (piece.holds_differences && is_worth_sampling)
        return append_differences(b, piece);
    return append_with_isal(b, piece);
}

bool deflate_append(band *b, deflate_piece piece)
{
    const blob input = piece.input;
    b->checksum = isal_adler32(1, input.data, input.size);
    for (size_t done = 0; done < input.size; done += MOST_AT_ONCE) {
        deflate_piece part = piece;
        part.input = (blob){input.data + done, smaller(input.size - done, MOST_AT_ONCE)};
        part.ends_stream &= done + part.input.size == input.size;
        if (!append(b, part))
            return false;
    }
    return true;
}
