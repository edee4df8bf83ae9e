/* Takes one tile after another. It sorts the region's positions by radix, and then follows the
 * medians of all the columns down together, so that the counting vectorises. */
#include "follower.h"

#if IMF_X86
#include <immintrin.h>

IMF_AVX2 static inline __m256i sixteen_outside(const uint16_t *positions, __m256i centre,
                                               __m256i limit)
{
    const __m256i at = _mm256_load_si256((const __m256i *)positions);
    const __m256i apart = _mm256_sub_epi8(_mm256_max_epu8(at, centre), _mm256_min_epu8(at, centre));
    /* One factor is taken as signed; 127 is outside any disc already. */
    const __m256i offsets = _mm256_min_epu8(apart, _mm256_set1_epi8(INT8_MAX));
    return _mm256_cmpgt_epi16(_mm256_maddubs_epi16(offsets, offsets), limit);
}

IMF_AVX2 static inline uint32_t avx2_members(const uint16_t *chunk, disc window, int x, int y)
{
    const __m256i centre = _mm256_set1_epi16((short)(y << 8 | x));
    const __m256i limit = _mm256_set1_epi16((short)window.limit);
    const __m256i outside = _mm256_packs_epi16(sixteen_outside(chunk, centre, limit),
                                               sixteen_outside(chunk + 16, centre, limit));
    return ~(uint32_t)_mm256_movemask_epi8(_mm256_permute4x64_epi64(outside, 0xd8));
}
#endif

IMF_FN uint32_t chunk_members(const uint16_t *chunk, disc window, int x, int y, bool avx2)
{
#if IMF_X86
    if (avx2)
        return avx2_members(chunk, window, x, y);
#endif
    (void)avx2;
    return plain_members(chunk, window, x, y);
}

/* Returns how many are not NaN. */
IMF_FN int load_region(uint32_t *restrict keys, const sorted_region *region, imf_src src)
{
    const int first = imf_max(-region->x, 0), end = imf_min(src.width - region->x, region->width);
    for (int y = 0; y < region->height; y++) {
        uint32_t *row = keys + y * region->width;
        const int source = row_inside(src, region->y + y);
        for (int x = first; x < end; x++)
            row[x] = key_of(src.type, imf_get_raw(src, region->x + x, source, region->z));
        for (int x = 0; x < first; x++)
            row[x] = row[first];
        for (int x = end; x < region->width; x++)
            row[x] = row[end - 1];
    }
    int numbers = region->width * region->height;
    for (int i = 0; i < region->width * region->height && src.type == IMF_F32; i++)
        numbers -= keys[i] == NAN_KEY;
    return numbers;
}

/* A radix sort, a byte of the keys at a time. */
IMF_FN void sort_region(sorted_region *region, const uint32_t *keys, int bytes, uint16_t *order,
                        uint16_t *spare)
{
    const int count = region->width * region->height;
    for (int y = 0; y < region->height; y++)
        for (int x = 0; x < region->width; x++)
            order[y * region->width + x] = (uint16_t)(y << 8 | x);

    uint32_t next[sizeof *keys][256];
    memset(next, 0, bytes * sizeof *next);
    for (int i = 0; i < count; i++)
        for (int byte = 0; byte < bytes; byte++)
            next[byte][keys[i] >> 8 * byte & 0xff]++;

    for (int byte = 0; byte < bytes; byte++) {
        for (uint32_t digit = 0, place = 0; digit < 256; digit++) {
            const uint32_t pixels = next[byte][digit];
            next[byte][digit] = place;
            place += pixels;
        }
        for (int i = 0; i < count; i++)
            spare[next[byte][keys[index_of(region, order[i])] >> 8 * byte & 0xff]++] = order[i];
        uint16_t *const sorted = spare;
        spare = order;
        order = sorted;
    }
    for (int i = 0; i < count; i++)
        spare[index_of(region, order[i])] = (uint16_t)i;
    region->order = order;
    region->ranks = spare;
}

/* For each window of row y, how many more of its pixels are below its rank after a step down.
 * Lanes past the tile's width read on into the scratch memory, and mean nothing. */
IMF_FN void gains_below(int16_t *restrict gains, const uint16_t *ranks, const sorted_region *region,
                        disc window, int y)
{
    int16_t sums[TILE_MAX_SIDE] = {0};
    for (int dx = -window.reach; dx <= window.reach; dx++) {
        const int span = disc_span(window, dx), x = window.reach + dx;
        const uint16_t *leaving = region->ranks + (y - span) * region->width + x;
        const uint16_t *coming = region->ranks + (y + span + 1) * region->width + x;
        for (int i = 0; i < TILE_MAX_SIDE; i++)
            sums[i] = (int16_t)(sums[i] + (leaving[i] >= ranks[i]) - (coming[i] >= ranks[i]));
    }
    memcpy(gains, sums, sizeof sums);
}

IMF_FN void step_down(follower *followers, int count, int y, const sorted_region *region,
                      disc window, bool nan)
{
    uint16_t ranks[TILE_MAX_SIDE] = {0};
    int16_t gains[TILE_MAX_SIDE];
    for (int i = 0; i < count; i++)
        ranks[i] = (uint16_t)followers[i].pivot;
    gains_below(gains, ranks, region, window, y);
    for (int i = 0; i < count; i++) {
        followers[i].below += gains[i];
        followers[i].y++;
    }
    if (!nan)
        return;
    for (int i = 0; i < count; i++)
        ranks[i] = (uint16_t)region->numbers;
    gains_below(gains, ranks, region, window, y);
    for (int i = 0; i < count; i++)
        followers[i].numbers += gains[i];
}

IMF_FN void follow_columns(const sorted_region *region, imf_src src, imf_dst dst, disc window,
                           bool avx2)
{
    const int reach = window.reach, count = region->width - 2 * reach;
    const bool nan = holds_nan(region, src.type);
    follower followers[TILE_MAX_SIDE];
    for (int i = 0; i < count; i++)
        followers[i] = start_follower(region, window, reach + i, reach, nan);
    for (int y = reach; y < region->height - reach; y++) {
        if (y > reach)
            step_down(followers, count, y - 1, region, window, nan);
        for (int i = 0; i < count; i++) {
            follower f = followers[i];
            put_followed(&f, region, src, dst, window, avx2);
            followers[i] = f;
        }
    }
}

IMF_TUNED_KERNEL(MEDIAN_SORTED_TILES)
{
    if (plan.only_nan && !*nan_seen)
        return;
    uint16_t *order = tile.scratch, *spare = order + plan.capacity;
    uint32_t *keys = (uint32_t *)(spare + plan.capacity);
    for (int worker = tile.y0; worker < tile.y1; worker++) {
        for (int index = worker; index < plan.count; index += plan.workers) {
            sorted_region region = region_of_tile(plan, window, index, tile.z);
            region.numbers = load_region(keys, &region, src);
            if (plan.only_nan && !holds_nan(&region, src.type))
                continue;
            sort_region(&region, keys, imf_type_size(src.type), order, spare);
            follow_columns(&region, src, dst, window, avx2);
        }
    }
}
