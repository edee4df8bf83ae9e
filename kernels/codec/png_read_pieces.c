/* Finds the pieces of a Deflate stream, and decodes them. Every lane of a warp decodes the same
 * symbols, so that they can share the making of tables and the copying of matches. */
#include "common/bits.h"
#include "png_read_codes.h"
#include "png_read_inflate.h"

/* A piece fails once it has taken this many steps, which a photograph's blocks stay far below. One
 * warp is much slower than a core, so the stream is then better left to the host. */
enum { MAX_PIECE_STEPS = 1 << 19, HEADER_STEPS = 512, BYTES_PER_STEP = GPU_WARP_SIZE };

/* Over the stream's bytes. `starts` arrives full of NO_PIECE. */
IMF_KERNEL(png_read_find_pieces, (const uint32_t *, stream), (inflate_layout, layout),
           (uint32_t *, starts))
{
    const uint32_t first = 8 * (uint32_t)x, bits = peek_bits(stream, first);
    if (x == 0)
        imf_atomic_min(starts, 0);
    /* A bit for each position where a dynamic block's type is written. */
    for (uint32_t left = ~bits >> 1 & bits >> 2 & 0xff; left; left &= left - 1) {
        const uint32_t start = first + lowest_bit(left);
        uint32_t at = start + 3;
        code_lengths lengths;
        if (read_code_lengths(stream, &at, &lengths))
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

/* A length or a distance, less its least. A group of 2^`group_bits` symbols shares a number of
 * extra bits, and the first two groups have none. */
IMF_FN int read_ranged(piece_reader *r, uint32_t bits, int decoded, int index, int group_bits)
{
    const int extra_bits = imf_max((index >> group_bits) - 1, 0);
    r->at += length_of(decoded) + extra_bits;
    const int extra = (int)low_bits(bits >> length_of(decoded), extra_bits);
    return ((index - (extra_bits << group_bits)) << extra_bits) + extra;
}

IMF_FN void block_copy_match(const piece_reader *r, int length, int distance)
{
    warp_sync();
    FOR_BLOCK (i, length) {
        const int from = r->size - distance + (i < distance ? i : i % distance);
        r->output[r->size + i] = from < 0 ? reference_to(from) : r->output[from];
    }
}

/* Reads a match, given its first symbol and the bits that begin with it. */
IMF_FN bool block_read_match(piece_reader *r, const block_decoders *d, uint32_t bits, int decoded)
{
    int length = MAX_MATCH;
    if (symbol_of(decoded) == LITERAL_SYMBOLS - 1)
        r->at += length_of(decoded);
    else
        length =
            MIN_MATCH + read_ranged(r, bits, decoded, symbol_of(decoded) - FIRST_LENGTH_SYMBOL, 2);

    bits = peek_bits(r->stream, r->at);
    decoded = decode(&d->distances, bits);
    if (!decoded || symbol_of(decoded) >= DISTANCE_SYMBOLS)
        return false;
    const int distance = 1 + read_ranged(r, bits, decoded, symbol_of(decoded), 1);
    if (r->writes)
        block_copy_match(r, length, distance);
    r->size += length;
    r->steps += length / BYTES_PER_STEP;
    return true;
}

/* The code for literals is complete, so any bits decode to a symbol. */
IMF_FN bool block_read_symbols(piece_reader *r, const block_decoders *d)
{
    for (; may_go_on(r); r->steps++) {
        const uint32_t bits = peek_bits(r->stream, r->at);
        const int decoded = decode(&d->literals, bits), symbol = symbol_of(decoded);
        if (symbol > END_OF_BLOCK) {
            if (symbol >= LITERAL_SYMBOLS || !block_read_match(r, d, bits, decoded))
                return false;
            continue;
        }
        r->at += length_of(decoded);
        if (symbol == END_OF_BLOCK)
            return may_go_on(r);
        if (r->writes && THREAD_INDEX == 0)
            r->output[r->size] = (uint16_t)symbol;
        r->size++;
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
    return block_read_symbols(r, d);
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
