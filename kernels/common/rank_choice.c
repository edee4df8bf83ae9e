#include "rank_search.h"
#include "warp.h"

/* Over one item for each plane. A rank that is past the samples leads to the last digit. */
IMF_TUNED_KERNEL(choose_digits, IMF_BLOCK(DIGITS, 1), IMF_TILE(1, 1), (rank_search *, searches),
                 (const uint64_t *, counts))
{
    BLOCK_SHARED uint64_t of_plane[DIGIT_BINS];
    rank_search *search = &searches[tile.z];
    const bool agree = search->prefixes[0] == search->prefixes[1];
    FOR_BLOCK (bin, DIGIT_BINS)
        of_plane[bin] = counts[(int64_t)tile.z * DIGIT_BINS + bin];
    block_sync();
    FOR_BLOCK (which, 2) {
        const uint64_t *of_key = of_plane + (agree ? 0 : which * DIGITS);
        uint64_t rank = search->ranks[which];
        uint32_t digit = 0;
        while (digit < DIGITS - 1 && rank >= of_key[digit])
            rank -= of_key[digit++];
        search->ranks[which] = rank;
        search->prefixes[which] = search->prefixes[which] << DIGIT_BITS | digit;
    }
}
