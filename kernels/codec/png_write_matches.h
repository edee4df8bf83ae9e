/* Turns a piece into literals and matches.
 *
 * A match may repeat the previous byte, the previous pixel, the row above, or an earlier place
 * that a hash table finds. In a photograph's differences most repeats are chance, and
 * cost more than their literals, so each is weighed first.
 *
 * block_mark_matches() finds where a match may pay, with a thread to each byte. Each thread then
 * goes through its segment in order, and settle_mark() takes the best match at each mark it meets.
 */
#ifndef KERNELS_CODEC_PNG_WRITE_MATCHES_H
#define KERNELS_CODEC_PNG_WRITE_MATCHES_H

#include "deflate_format.h"
#include "piece_strings.h"
#include "png_write.h"

enum { HASH_BITS = 13, CANDIDATES = 4 };

/* A token lies at its byte's position. It is that byte, or else TOKEN_MATCH plus the distance less
 * one. After parsing, the token that follows a match holds its length. */
enum { TOKEN_MATCH = 0x8000 };

/* Costs are in eighths of a bit. The two codes of a match are taken to cost MATCH_COST. */
enum { BIT_COST = 8, MATCH_COST = 9 * BIT_COST };

typedef struct match_finder {
    const uint8_t *bytes; /* of the piece; 8-byte aligned */
    uint16_t *tokens;
    int size;
    png_stream_layout layout;
    const uint8_t *literal_costs;
} match_finder;

/* Eight bytes from any position, the first in the low bits. */
IMF_FN uint64_t load_eight(const uint8_t *bytes, int at)
{
    const uint64_t *words = (const uint64_t *)bytes + (at >> 3);
    const int shift = (at & 7) * 8;
    return words[0] >> shift | words[1] << 1 << (63 - shift);
}

IMF_FN int distance_extra_bits(int distance)
{
    return imf_max(bit_length(distance - 1) - 2, 0);
}

/* About log2(total / count), from the bits of a float. No Huffman code is shorter than one bit. */
IMF_FN int literal_cost(uint32_t count, int total)
{
    const float rarity = (float)total / (float)imf_max((int)count, 1);
    return imf_max((int)((imf_float_bits(rarity) - imf_float_bits(1)) >> 20) + 1, BIT_COST);
}

/* Returns 0 for a candidate that lies outside the piece or the window. */
IMF_FN int candidate_distance(const match_finder *f, int at, int candidate, int hashed_distance)
{
    int distance = hashed_distance;
    if (candidate == 0)
        distance = 1;
    else if (candidate == 1)
        distance = f->layout.pixel_size > 1 ? f->layout.pixel_size : 0;
    else if (candidate == 2)
        distance = f->layout.row_size;
    return distance <= imf_min(at, MAX_DISTANCE) ? distance : 0;
}

/* What a match saves over literals. `first` holds its first eight bytes. */
IMF_FN int match_gain(const match_finder *f, uint64_t first, int length, int distance)
{
    int gain = imf_max(length - 8, 0) * BIT_COST;
    for (int i = 0; i < imf_min(length, 8); i++, first >>= 8)
        gain += f->literal_costs[first & 0xff];
    return gain - MATCH_COST - distance_extra_bits(distance) * BIT_COST;
}

/* Judges from the first eight bytes only. */
IMF_FN bool match_may_pay(const match_finder *f, int at, uint64_t first, int hashed_distance)
{
    IMF_UNROLL
    for (int candidate = 0; candidate < CANDIDATES; candidate++) {
        const int distance = candidate_distance(f, at, candidate, hashed_distance);
        if (distance == 0)
            continue;
        const int length = trailing_zeros(first ^ load_eight(f->bytes, at - distance)) / 8;
        if (length == 8 || (length >= MIN_MATCH && match_gain(f, first, length, distance) > 0))
            return true;
    }
    return false;
}

/* Each position is entered under its first four bytes and under its first eight. Noisy images have
 * only short matches, and in smooth ones only long matches pay. */
enum { SHORT_HASH, LONG_HASH, HASHES };

IMF_FN uint32_t hash_of(uint64_t first, int kind)
{
    const uint32_t low = (uint32_t)first * 0x9e3779b1u;
    const uint32_t both = (low + (uint32_t)(first >> 32)) * 0x85ebca6bu;
    return (kind == SHORT_HASH ? low : both) >> (32 - HASH_BITS);
}

/* The hash table takes positions a round at a time. Each slot keeps its greatest key, which is the
 * first position of the latest round, so the result does not depend on the order of the threads.
 * Key 0 is an empty slot. */
enum { ROUND_BYTES = DEFLATE_SEGMENTS, THREAD_ROUND_BYTES = IMF_GPU ? 1 : ROUND_BYTES };

IMF_FN uint32_t key_of(int at)
{
    return (uint32_t)(at + ROUND_BYTES) ^ (ROUND_BYTES - 1);
}

IMF_FN int position_of(uint32_t key)
{
    return (int)(key ^ (ROUND_BYTES - 1)) - ROUND_BYTES;
}

/* The distance to an earlier position with the same hash, or 0. `key` is the slot after this round,
 * and `earlier_key` the slot before it. */
IMF_FN int slot_distance(int at, uint32_t key, uint32_t earlier_key)
{
    const uint32_t nearest = key == key_of(at) ? earlier_key : key;
    const int distance = at - position_of(nearest);
    return nearest != 0 && distance <= MAX_DISTANCE ? distance : 0;
}

IMF_FN uint32_t token_at(const match_finder *f, int at, uint64_t first, const int distances[HASHES])
{
    /* The bytes after the piece must not sway the result. */
    if (at + 8 > f->size)
        return (uint8_t)first;
    const int long_distance = distances[LONG_HASH],
              short_distance = imf_max(distances[SHORT_HASH], 1);
    if (long_distance && load_eight(f->bytes, at - long_distance) == first)
        return TOKEN_MATCH + long_distance - 1;
    return match_may_pay(f, at, first, short_distance) ? TOKEN_MATCH + short_distance - 1
                                                       : (uint8_t)first;
}

/* Within a run of one value, the position before has the same slots and the greater key. Leaving
 * the rest out spares a whole warp from queueing for one slot. */
IMF_FN bool continues_run(const match_finder *f, int at, uint64_t first)
{
    return at % ROUND_BYTES != 0 && first == (first << 8 | f->bytes[at - 1]);
}

/* Writes the tokens of a round every `spacing` bytes, which is a multiple of ROUND_BYTES. A mark
 * holds the hash's candidate. `slots` is shared. */
IMF_FN void block_mark_matches(const match_finder *f, uint32_t *slots, int spacing)
{
    FOR_BLOCK (i, 1 << HASH_BITS)
        slots[i] = 0;
    block_sync();
    for (int round = 0; round < f->size; round += spacing) {
        const int start = round + THREAD_INDEX;
        const int count = imf_min(THREAD_ROUND_BYTES, f->size - start);
        uint64_t first[THREAD_ROUND_BYTES];
        uint32_t earlier_keys[THREAD_ROUND_BYTES][HASHES];
        for (int i = 0; i < count; i++) {
            first[i] = load_eight(f->bytes, start + i);
            for (int kind = 0; kind < HASHES; kind++)
                earlier_keys[i][kind] = slots[hash_of(first[i], kind)];
        }
        block_sync();
        for (int i = 0; i < count; i++)
            if (!continues_run(f, start + i, first[i]))
                for (int kind = 0; kind < HASHES; kind++)
                    imf_atomic_max(&slots[hash_of(first[i], kind)], key_of(start + i));
        block_sync();
        for (int i = 0; i < count; i++) {
            int distances[HASHES];
            for (int kind = 0; kind < HASHES; kind++)
                distances[kind] =
                    slot_distance(start + i, slots[hash_of(first[i], kind)], earlier_keys[i][kind]);
            f->tokens[start + i] = (uint16_t)token_at(f, start + i, first[i], distances);
        }
    }
    block_sync();
}

IMF_FN int match_length(const match_finder *f, int at, int distance, int most)
{
    int length = 0, equal;
    do {
        const int here = at + length;
        equal =
            trailing_zeros(load_eight(f->bytes, here) ^ load_eight(f->bytes, here - distance)) / 8;
        length += equal;
    } while (equal == 8 && length < most);
    return imf_min(length, most);
}

/* Turns a mark into a match that ends by `end`, or back into a literal. Returns the gain. */
IMF_FN int settle_mark(const match_finder *f, int at, int end)
{
    const int hashed_distance = f->tokens[at] - TOKEN_MATCH + 1;
    const uint64_t first = load_eight(f->bytes, at);
    int best_gain = 0, best_length = 0, best_distance = 0;
    for (int candidate = 0; candidate < CANDIDATES; candidate++) {
        const int distance = candidate_distance(f, at, candidate, hashed_distance);
        const int length = distance ? match_length(f, at, distance, end - at) : 0;
        const int gain = length >= MIN_MATCH ? match_gain(f, first, length, distance) : 0;
        if (gain > best_gain) {
            best_gain = gain;
            best_length = length;
            best_distance = distance;
        }
    }
    if (best_length == 0) {
        f->tokens[at] = (uint8_t)first;
        return 0;
    }
    f->tokens[at] = (uint16_t)(TOKEN_MATCH + best_distance - 1);
    f->tokens[at + 1] = (uint16_t)best_length;
    return best_gain;
}

/* A sample is one round in every SAMPLE_SPACING bytes, and is parsed in short parts. */
enum { SAMPLE_SPACING = 16 * ROUND_BYTES, SAMPLE_PART_BYTES = 32 };

/* Matches are looked for only if they seem to save this much of the sample. Up to 8% proves to be
 * nothing in a smooth photograph, because taking out its runs lengthens the codes of the rest. */
enum { LEAST_SAVING_PERCENT = 10 };

/* In most of a photograph matches save nearly nothing, and finding them would take most of the
 * time. `totals` is two shared words, which start at 0. */
IMF_FN bool block_matches_pay(const match_finder *f, uint32_t *slots, uint32_t totals[2])
{
    enum { ROUND_PARTS = ROUND_BYTES / SAMPLE_PART_BYTES, LITERAL_COST = 0, GAIN = 1 };
    block_mark_matches(f, slots, SAMPLE_SPACING);
    uint32_t cost = 0, gain = 0;
    for (int part = THREAD_INDEX;; part += BLOCK_SIZE) {
        const int start =
            part / ROUND_PARTS * SAMPLE_SPACING + part % ROUND_PARTS * SAMPLE_PART_BYTES;
        const int end = imf_min(start + SAMPLE_PART_BYTES, f->size);
        if (start >= end)
            break;
        for (int at = start; at < end; at++)
            cost += f->literal_costs[f->bytes[at]];
        for (int at = start; at < end;) {
            const int saved = f->tokens[at] >= TOKEN_MATCH ? settle_mark(f, at, end) : 0;
            gain += saved;
            at += saved ? f->tokens[at + 1] : 1;
        }
    }
    shared_add(&totals[LITERAL_COST], cost);
    shared_add(&totals[GAIN], gain);
    block_sync();
    return 100 * totals[GAIN] >= LEAST_SAVING_PERCENT * totals[LITERAL_COST];
}

#endif
