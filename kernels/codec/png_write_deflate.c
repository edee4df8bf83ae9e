/* Compresses a piece: counts its symbols, fits codes to them, counts each segment's bits, and
 * writes them where those counts place them. */
#include "png_write_codes.h"
#include "png_write_matches.h"

enum { BYTE_VALUES = 256 };

typedef struct deflate_piece {
    uint32_t hash_slots[1 << HASH_BITS];
    uint32_t byte_counts[BYTE_VALUES];
    uint8_t literal_costs[BYTE_VALUES];
    uint32_t byte_sum, weighted_sum; /* for the checksum */
    uint32_t sample_totals[2];
    bool has_tokens; /* otherwise every byte is a literal */
    uint32_t counts[BLOCK_SYMBOLS], codes[BLOCK_SYMBOLS];
    huffman_tree tree;
    block_header header;
    uint32_t first_bit[DEFLATE_SEGMENTS];
} deflate_piece;

IMF_FN void block_clear(deflate_piece *p)
{
    FOR_BLOCK (i, BYTE_VALUES)
        p->byte_counts[i] = 0;
    FOR_BLOCK (i, BLOCK_SYMBOLS)
        p->counts[i] = i == END_OF_BLOCK;
    if (THREAD_INDEX == 0)
        p->byte_sum = p->weighted_sum = p->sample_totals[0] = p->sample_totals[1] = 0;
    block_sync();
}

/* Finds the literals' costs, and returns the Adler-32 of the bytes. */
IMF_FN uint32_t block_survey_bytes(deflate_piece *p, const uint8_t *bytes, int size)
{
    uint64_t byte_sum = 0, weighted_sum = 0;
    for (int start = 8 * THREAD_INDEX; start < size; start += 8 * BLOCK_SIZE) {
        uint64_t word = *(const uint64_t *)(bytes + start);
        for (int at = start; at < imf_min(start + 8, size); at++, word >>= 8) {
            const uint32_t byte = word & 0xff;
            shared_add(&p->byte_counts[byte], 1);
            byte_sum += byte;
            weighted_sum += (uint64_t)byte * (uint32_t)(size - at);
        }
    }
    shared_add(&p->byte_sum, byte_sum % ADLER_MODULUS);
    shared_add(&p->weighted_sum, weighted_sum % ADLER_MODULUS);
    block_sync();
    FOR_BLOCK (i, BYTE_VALUES)
        p->literal_costs[i] = (uint8_t)literal_cost(p->byte_counts[i], size);
    block_sync();
    return (p->weighted_sum + size) % ADLER_MODULUS << 16 | (p->byte_sum + 1) % ADLER_MODULUS;
}

/* A length or a distance, as Deflate spells it. */
typedef struct ranged_symbol {
    int symbol, extra_bits;
    uint32_t extra;
} ranged_symbol;

IMF_FN ranged_symbol spell_length(int length)
{
    const int above_least = length - MIN_MATCH, bits = imf_max(bit_length(above_least) - 3, 0);
    const ranged_symbol longest = {LITERAL_SYMBOLS - 1, 0, 0};
    const ranged_symbol other = {FIRST_LENGTH_SYMBOL + 4 * bits + (above_least >> bits), bits,
                                 above_least & ((1u << bits) - 1)};
    return length == DEFLATE_SEGMENT_BYTES ? longest : other;
}

IMF_FN ranged_symbol spell_distance(uint32_t token)
{
    const int above_least = (int)token - TOKEN_MATCH, bits = distance_extra_bits(above_least + 1);
    const ranged_symbol spelled = {LITERAL_SYMBOLS + 2 * bits + (above_least >> bits), bits,
                                   above_least & ((1u << bits) - 1)};
    return spelled;
}

IMF_FN int segment_end(const match_finder *f, int segment)
{
    return imf_min((segment + 1) * DEFLATE_SEGMENT_BYTES, f->size);
}

/* Settles a segment's marks, and counts its symbols. */
IMF_FN void parse_segment(deflate_piece *p, const match_finder *f, int segment)
{
    const int end = segment_end(f, segment);
    for (int at = segment * DEFLATE_SEGMENT_BYTES; at < end;) {
        uint32_t token = f->tokens[at];
        if (token >= TOKEN_MATCH) {
            settle_mark(f, at, end);
            token = f->tokens[at];
        }
        if (token < TOKEN_MATCH) {
            shared_add(&p->counts[token], 1);
            at++;
        } else {
            const int length = f->tokens[at + 1];
            shared_add(&p->counts[spell_length(length).symbol], 1);
            shared_add(&p->counts[spell_distance(token).symbol], 1);
            at += length;
        }
    }
}

/* Parses the piece if that pays, and counts its symbols. */
IMF_FN void block_count_symbols(deflate_piece *p, const match_finder *f)
{
    /* The host's writer samples under the same condition, so the sizes of the files keep close. */
    const bool is_sampled = f->layout.holds_differences && f->size >= 6 * SAMPLE_SPACING;
    const bool has_tokens = !is_sampled || block_matches_pay(f, p->hash_slots, p->sample_totals);
    if (has_tokens) {
        block_mark_matches(f, p->hash_slots, ROUND_BYTES);
        FOR_BLOCK (segment, DEFLATE_SEGMENTS)
            parse_segment(p, f, segment);
    } else {
        FOR_BLOCK (i, BYTE_VALUES)
            p->counts[i] = p->byte_counts[i];
    }
    if (THREAD_INDEX == 0)
        p->has_tokens = has_tokens;
    block_sync();
}

IMF_FN void put_literals(deflate_bits *to, const deflate_piece *p, const match_finder *f,
                         int segment)
{
    const int end = segment_end(f, segment);
    for (int at = segment * DEFLATE_SEGMENT_BYTES; at < end; at += 8) {
        const uint64_t bytes = load_eight(f->bytes, at);
        IMF_UNROLL
        for (int i = 0; i < 8; i++)
            if (at + i < end)
                put_code(to, p->codes[bytes >> 8 * i & 0xff], 0, 0);
    }
}

IMF_FN void put_tokens(deflate_bits *to, const deflate_piece *p, const match_finder *f, int segment)
{
    const int end = segment_end(f, segment);
    for (int at = segment * DEFLATE_SEGMENT_BYTES; at < end;) {
        const uint32_t token = f->tokens[at];
        if (token < TOKEN_MATCH) {
            put_code(to, p->codes[token], 0, 0);
            at++;
        } else {
            const int bytes = f->tokens[at + 1];
            const ranged_symbol length = spell_length(bytes), distance = spell_distance(token);
            put_code(to, p->codes[length.symbol], length.extra, length.extra_bits);
            put_code(to, p->codes[distance.symbol], distance.extra, distance.extra_bits);
            at += bytes;
        }
    }
}

/* The first segment also has the header, and the last the end of the block. */
IMF_FN void put_segment(deflate_bits *to, const deflate_piece *p, const match_finder *f,
                        int segment, bool ends_stream)
{
    if (segment == 0)
        put_header(to, &p->header, ends_stream);
    if (p->has_tokens)
        put_tokens(to, p, f, segment);
    else
        put_literals(to, p, f, segment);
    if (segment == DEFLATE_SEGMENTS - 1)
        put_code(to, p->codes[END_OF_BLOCK], 0, 0);
}

IMF_FN uint32_t whole_bytes(uint32_t bits)
{
    return (bits + 7) / 8 * 8;
}

IMF_FN void block_write_piece(deflate_piece *p, const match_finder *f, bool ends_stream,
                              uint32_t checksum, int piece, uint32_t *output, piece_space space)
{
    FOR_BLOCK (segment, DEFLATE_SEGMENTS) {
        deflate_bits counted = {0, 0, 0};
        put_segment(&counted, p, f, segment, ends_stream);
        p->first_bit[segment] = counted.position;
    }
    const uint32_t coded = block_prefix_sums(p->first_bit, DEFLATE_SEGMENTS);

    /* If more follows, an empty stored block brings the piece to the end of a byte. That block is
     * three zero bits, padding, a length of 0 in 16 bits, and the length's complement. */
    const uint32_t bits = ends_stream ? whole_bytes(coded) : whole_bytes(coded + 3) + 32;
    uint32_t *string = block_claim_string(output, space, piece, bits, checksum);
    if (!string)
        return;
    FOR_BLOCK (segment, DEFLATE_SEGMENTS) {
        deflate_bits to = {string, p->first_bit[segment], 0};
        put_segment(&to, p, f, segment, ends_stream);
        flush_bits(&to);
    }
    if (THREAD_INDEX == 0 && !ends_stream) {
        deflate_bits to = {string, bits - 16, 0};
        put_bits(&to, 0xffff, 16);
        flush_bits(&to);
    }
}

/* Over pieces, at most DEFLATE_PIECES_AT_ONCE of them. */
IMF_TUNED_KERNEL(png_write_deflate, IMF_BLOCK(DEFLATE_SEGMENTS, 1), IMF_TILE(1, 1),
                 (const uint8_t *, stream), (png_stream_layout, layout), (uint16_t *, tokens),
                 (uint32_t *, output), (piece_space, space))
{
    BLOCK_SHARED deflate_piece p;
    for (int piece = tile.x0; piece < tile.x1; piece++) {
        const int start = piece * DEFLATE_PIECE_BYTES;
        uint16_t *own_tokens = tokens + piece % DEFLATE_PIECES_AT_ONCE * DEFLATE_PIECE_BYTES;
        const int size = imf_min(DEFLATE_PIECE_BYTES, layout.size - start);
        const match_finder f = {stream + start, own_tokens, size, layout, p.literal_costs};
        block_clear(&p);
        const uint32_t checksum = block_survey_bytes(&p, f.bytes, f.size);
        block_count_symbols(&p, &f);
        block_fit_code(&p.tree, p.counts, LITERAL_SYMBOLS, MAX_CODE_BITS, p.codes);
        block_fit_code(&p.tree, p.counts + LITERAL_SYMBOLS, DISTANCE_SYMBOLS, MAX_CODE_BITS,
                       p.codes + LITERAL_SYMBOLS);
        block_make_header(&p.header, &p.tree, p.codes);
        block_write_piece(&p, &f, start + f.size == layout.size, checksum, piece, output, space);
    }
}
