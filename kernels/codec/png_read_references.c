/* Replaces the references of inflated pieces by the bytes that they stand for. */
#include "common/atomics.h"
#include "common/warp.h"
#include "png_read_inflate.h"

enum { RESOLVING_THREADS = 1024, LOADS_IN_FLIGHT = MAX_DISTANCE / RESOLVING_THREADS };

/* Where a reference's source lies in the output. A damaged stream can put that before the start. */
IMF_FN int source_of(int reference, placed_piece piece)
{
    return piece.start + referred_position(reference);
}

IMF_FN uint8_t resolve(int value, placed_piece piece, const uint8_t *output)
{
    return value < FIRST_REFERENCE ? value : output[imf_max(source_of(value, piece), 0)];
}

/* No later match can reach the bytes of a piece before these. */
IMF_FN int tail_start(placed_piece piece)
{
    return imf_max(piece.size - MAX_DISTANCE, 0);
}

/* One block takes the pieces in order, so its time is mostly the wait for its loads. */
IMF_TUNED_KERNEL(png_read_resolve_tails, IMF_BLOCK(RESOLVING_THREADS, 1), IMF_TILE(1, 1),
                 (const placed_piece *, chain), (int, links), (const uint16_t *, unresolved),
                 (uint8_t *, output))
{
    (void)tile;
    for (int link = 0; link < links; link++) {
        const placed_piece piece = chain[link];
        for (int first = tail_start(piece) + THREAD_INDEX; first < piece.size;
             first += LOADS_IN_FLIGHT * BLOCK_SIZE) {
            int values[LOADS_IN_FLIGHT];
            IMF_UNROLL
            for (int i = 0, at = first; i < LOADS_IN_FLIGHT; i++, at += BLOCK_SIZE)
                values[i] = at < piece.size ? unresolved[piece.start + at] : 0;
            IMF_UNROLL
            for (int i = 0; i < LOADS_IN_FLIGHT; i++)
                values[i] = resolve(values[i], piece, output);
            IMF_UNROLL
            for (int i = 0, at = first; i < LOADS_IN_FLIGHT; i++, at += BLOCK_SIZE)
                if (at < piece.size)
                    output[piece.start + at] = (uint8_t)values[i];
        }
        block_sync();
    }
}

/* Over the chain, whose pieces fill `size` bytes. */
IMF_TUNED_KERNEL(png_read_resolve_pieces, IMF_BLOCK(RESOLVING_THREADS, 1), IMF_TILE(1, 1),
                 (const placed_piece *, chain), (const uint16_t *, unresolved), (int, size),
                 (uint8_t *, output), (inflate_totals *, totals))
{
    for (int link = tile.x0; link < tile.x1; link++) {
        const placed_piece piece = chain[link];
        uint64_t byte_sum = 0, weighted_sum = 0;
        FOR_BLOCK (i, piece.size) {
            const int at = piece.start + i, value = unresolved[at];
            if (value >= FIRST_REFERENCE && source_of(value, piece) < 0) {
                store_shared_word(&totals->reaches_before_start, true);
                continue;
            }
            const uint8_t byte = resolve(value, piece, output);
            if (i < tail_start(piece))
                output[at] = byte;
            byte_sum += byte;
            weighted_sum += (uint64_t)byte * (uint32_t)(size - at);
        }
        byte_sum = warp_sum(byte_sum % ADLER_MODULUS);
        weighted_sum = warp_sum(weighted_sum % ADLER_MODULUS);
        if (LANE == 0) {
            imf_atomic_add64(&totals->byte_sum, byte_sum);
            imf_atomic_add64(&totals->weighted_sum, weighted_sum);
        }
    }
}
