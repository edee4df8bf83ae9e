/* Finds the pieces of a Deflate stream, and decodes them with a warp each. Its lanes keep the same
 * state, and share the making of tables, the decoding of tokens and the copying of matches. */
#include "common/bits.h"
#include "png_read_codes.h"
#include "png_read_inflate.h"

/* A piece fails once it has taken this many steps, which a photograph's blocks stay far below. One
 * warp is much slower than a core, so the stream is then better left to the host. */
enum { MAX_PIECE_STEPS = 1 << 19, HEADER_STEPS = 512, BYTES_PER_STEP = GPU_WARP_SIZE };

/* Looking for the last block only this near the end halves the search. */
enum { LAST_BLOCK_WORDS = 1 << 16 };

/* Over the stream's words. `starts` arrives full of NO_PIECE. */
IMF_KERNEL(png_read_find_pieces, (const uint32_t *, stream), (inflate_layout, layout),
           (uint32_t *, starts))
{
    const uint64_t bits = (uint64_t)stream[x + 1] << 32 | stream[x];
    const bool may_be_last = layout.bits / 32 - x < LAST_BLOCK_WORDS;
    const uint32_t dynamic = (uint32_t)(~bits >> 1 & bits >> 2 & (may_be_last ? ~0u : ~bits));
    if (x == 0)
        imf_atomic_min(starts, 0);
    for (uint32_t left = dynamic; left; left &= left - 1) {
        const uint32_t start = 32 * (uint32_t)x + lowest_bit(left);
        uint32_t at = start + 3;
        code_lengths lengths;
        if (start < layout.bits && read_code_lengths(stream, &at, &lengths))
            imf_atomic_min(&starts[start / layout.segment_bits], start);
    }
}

typedef struct block_decoders {
    huffman_decoder literals, distances;
} block_decoders;

typedef struct piece_reader {
    const uint32_t *stream;
    uint32_t at, end;
    bool writes; /* otherwise it only counts */
    uint16_t *output;
    int size, steps;
} piece_reader;

IMF_FN bool may_go_on(const piece_reader *r)
{
    return r->at <= r->end && r->steps <= MAX_PIECE_STEPS;
}

IMF_FN uint32_t next_byte_boundary(uint32_t at)
{
    return (at + 7) / 8 * 8;
}

IMF_FN bool block_read_stored(piece_reader *r)
{
    r->at = next_byte_boundary(r->at);
    const int size = take_bits(r->stream, &r->at, 16);
    const int complement = take_bits(r->stream, &r->at, 16);
    const uint32_t first = r->at;
    r->at += 8 * size;
    r->steps += size / BYTES_PER_STEP;
    if (size + complement != 0xffff || !may_go_on(r))
        return false;
    FOR_BLOCK (i, r->writes ? size : 0)
        r->output[r->size + i] = peek_bits(r->stream, first + 8 * i) & 0xff;
    r->size += size;
    return true;
}

/* A literal, a match or a block's end, in one word so that lanes can pass it on: the bits that it
 * takes, the bytes that it makes, and its byte or distance. 0 is none. */
enum { TOKEN_BYTES_SHIFT = 6, TOKEN_VALUE_SHIFT = 15 };

IMF_FN uint32_t make_token(int bits, int bytes, int value)
{
    return (uint32_t)(value << TOKEN_VALUE_SHIFT | bytes << TOKEN_BYTES_SHIFT | bits);
}

/* A length or a distance, less its least; adds its bits to `taken`. A group of 2^`group_bits`
 * symbols shares a number of extra bits, and the first two groups have none. */
IMF_FN int read_ranged(uint32_t bits, int decoded, int index, int group_bits, int *taken)
{
    const int extra_bits = imf_max((index >> group_bits) - 1, 0);
    *taken += length_of(decoded) + extra_bits;
    const int extra = (int)low_bits(bits >> length_of(decoded), extra_bits);
    return ((index - (extra_bits << group_bits)) << extra_bits) + extra;
}

IMF_FN uint32_t read_token(const uint32_t *stream, uint32_t at, const block_decoders *d,
                           bool insists)
{
    uint32_t bits = peek_bits(stream, at);
    int decoded = decode(&d->literals, bits, insists);
    const int symbol = symbol_of(decoded);
    if (!decoded || symbol >= LITERAL_SYMBOLS)
        return 0;
    if (symbol <= END_OF_BLOCK)
        return make_token(length_of(decoded), symbol < END_OF_BLOCK, symbol);

    int taken = 0, length = MAX_MATCH;
    if (symbol == LITERAL_SYMBOLS - 1)
        taken = length_of(decoded);
    else
        length = MIN_MATCH + read_ranged(bits, decoded, symbol - FIRST_LENGTH_SYMBOL, 2, &taken);
    bits = peek_bits(stream, at + taken);
    decoded = decode(&d->distances, bits, insists);
    if (!decoded || symbol_of(decoded) >= DISTANCE_SYMBOLS)
        return 0;
    const int distance = 1 + read_ranged(bits, decoded, symbol_of(decoded), 1, &taken);
    return make_token(taken, length, distance);
}

IMF_FN void block_write_token(const piece_reader *r, int bytes, int value)
{
    warp_sync();
    FOR_BLOCK (i, bytes) {
        uint16_t made = (uint16_t)value;
        if (bytes >= MIN_MATCH) {
            /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a distance is at least 1 */
            const int from = r->size - value + (i < value ? i : i % value);
            made = from < 0 ? reference_to(from) : r->output[from];
        }
        r->output[r->size + i] = made;
    }
}

/* Each lane reads the token that would start at its own bit, and the true ones are then picked
 * out. A long code waits until it is the first lane's. */
IMF_FN bool block_read_tokens(piece_reader *r, const block_decoders *d)
{
    while (may_go_on(r)) {
        const uint32_t first = r->at, own = read_token(r->stream, first + LANE, d, LANE == 0);
        while (r->at - first < WARP_SIZE) {
            const uint32_t token = warp_value_of((int)(r->at - first), own);
            if (!token)
                break;
            const int bytes = (int)(low_bits(token, TOKEN_VALUE_SHIFT) >> TOKEN_BYTES_SHIFT);
            r->at += low_bits(token, TOKEN_BYTES_SHIFT);
            if (bytes == 0)
                return may_go_on(r);
            if (r->writes)
                block_write_token(r, bytes, (int)(token >> TOKEN_VALUE_SHIFT));
            r->size += bytes;
            r->steps += 1 + bytes / BYTES_PER_STEP;
        }
        if (r->at == first)
            break;
    }
    return false;
}

IMF_FN bool block_read_block(piece_reader *r, block_decoders *d)
{
    const int type = take_bits(r->stream, &r->at, 2);
    r->steps += HEADER_STEPS;
    if (type == STORED_BLOCK)
        return block_read_stored(r);

    code_lengths lengths;
    if (type == FIXED_BLOCK)
        list_fixed_lengths(&lengths);
    else if (type != DYNAMIC_BLOCK || !read_code_lengths(r->stream, &r->at, &lengths))
        return false;
    block_make_decoder(&d->literals, lengths.of, lengths.literals);
    block_make_decoder(&d->distances, lengths.of + lengths.literals, lengths.distances);
    return block_read_tokens(r, d);
}

/* Returns what measured_piece calls `next`. */
IMF_FN int block_read_piece(piece_reader *r, inflate_layout layout, const uint32_t *starts)
{
    BLOCK_SHARED block_decoders decoders;
    while (r->at < r->end) {
        const bool is_last = take_bits(r->stream, &r->at, 1);
        /* Some writers make one block of a whole image, which would fail only after a long wait. */
        if (is_last && (r->end - r->at) / MAX_CODE_BITS > MAX_PIECE_STEPS)
            break;
        if (!block_read_block(r, &decoders))
            break;
        if (is_last)
            return PIECE_ENDS_STREAM;
        const int segment = (int)(r->at / layout.segment_bits);
        if (r->at < r->end && starts[segment] == r->at)
            return segment;
    }
    return PIECE_FAILED;
}

/* Over segments. */
IMF_TUNED_KERNEL(png_read_measure_pieces, IMF_BLOCK(GPU_WARP_SIZE, 1), IMF_TILE(1, 1),
                 (const uint32_t *, stream), (inflate_layout, layout), (const uint32_t *, starts),
                 (measured_piece *, pieces))
{
    for (int segment = tile.x0; segment < tile.x1; segment++) {
        piece_reader r = {stream, starts[segment], layout.bits, false, NULL, 0, 0};
        const int next = block_read_piece(&r, layout, starts);
        measured_piece piece = {next, r.size, 0};
        if (next == PIECE_ENDS_STREAM) {
            r.at = next_byte_boundary(r.at);
            for (int byte = 0; byte < 4; byte++)
                piece.checksum = piece.checksum << 8 | take_bits(stream, &r.at, 8);
            piece.next = r.at <= r.end ? next : PIECE_FAILED;
        }
        if (THREAD_INDEX == 0)
            pieces[segment] = piece;
    }
}

/* Over the chain. Each piece is decoded just as it was measured, so it keeps to its place. */
/* NOLINTBEGIN(readability-non-const-parameter): `unresolved` is written through the reader */
IMF_TUNED_KERNEL(png_read_inflate_pieces, IMF_BLOCK(GPU_WARP_SIZE, 1), IMF_TILE(1, 1),
                 (const uint32_t *, stream), (inflate_layout, layout), (const uint32_t *, starts),
                 (const placed_piece *, chain), (uint16_t *, unresolved))
{
    for (int link = tile.x0; link < tile.x1; link++) {
        const placed_piece piece = chain[link];
        piece_reader r = {
            stream, starts[piece.segment], layout.bits, true, unresolved + piece.start, 0, 0};
        block_read_piece(&r, layout, starts);
    }
}
/* NOLINTEND(readability-non-const-parameter) */
