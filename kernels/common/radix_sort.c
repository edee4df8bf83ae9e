#include "radix_sort.h"

/* A lane loads this many items before it looks at any, to have several loads in flight. */
enum { ITEMS_AHEAD = 8, BATCH_LENGTH = ITEMS_AHEAD * WARP_SIZE };

IMF_FN uint32_t digit_of(uint64_t item, radix_pass pass)
{
    return (uint32_t)(item >> pass.shift) % RADIX;
}

IMF_FN int length_of_chunk(radix_pass pass, int chunk)
{
    return imf_min(pass.chunk_length, pass.count - chunk * pass.chunk_length);
}

/* Loads this lane's share of a batch. Past the end of the chunk it repeats the last item. */
IMF_FN void load_batch(uint64_t batch[ITEMS_AHEAD], const uint64_t *chunk, int first, int length)
{
    IMF_UNROLL
    for (int i = 0; i < ITEMS_AHEAD; i++)
        batch[i] = chunk[imf_min(first + i * WARP_SIZE + LANE, length - 1)];
}

IMF_TUNED_KERNEL(COUNT_CHUNK_DIGITS)
{
    BLOCK_SHARED uint32_t counts[RADIX];
    for (int chunk = tile.x0; chunk < tile.x1; chunk++) {
        FOR_BLOCK (digit, RADIX)
            counts[digit] = 0;
        warp_sync();
        const int length = length_of_chunk(pass, chunk);
        for (int first = 0; first < length; first += BATCH_LENGTH) {
            uint64_t batch[ITEMS_AHEAD];
            load_batch(batch, items + chunk * pass.chunk_length, first, length);
            IMF_UNROLL
            for (int i = 0; i < ITEMS_AHEAD; i++)
                if (first + i * WARP_SIZE + LANE < length)
                    shared_add(&counts[digit_of(batch[i], pass)], 1);
        }
        warp_sync();
        FOR_BLOCK (digit, RADIX)
            places[digit * pass.chunks + chunk] = counts[digit];
    }
}

IMF_TUNED_KERNEL(SCATTER_BY_DIGIT)
{
    BLOCK_SHARED uint32_t next[RADIX];
    for (int chunk = tile.x0; chunk < tile.x1; chunk++) {
        FOR_BLOCK (digit, RADIX)
            next[digit] = places[digit * pass.chunks + chunk];
        warp_sync();
        const int length = length_of_chunk(pass, chunk);
        for (int first = 0; first < length; first += BATCH_LENGTH) {
            uint64_t batch[ITEMS_AHEAD];
            load_batch(batch, items + chunk * pass.chunk_length, first, length);
            IMF_UNROLL
            for (int i = 0; i < ITEMS_AHEAD; i++) {
                const bool active = first + i * WARP_SIZE + LANE < length;
                const uint32_t place = warp_take_place(next, digit_of(batch[i], pass), active);
                if (active)
                    sorted[place] = batch[i];
            }
        }
    }
}
