/* A word holds a float's key, or the samples of two rows half a tile apart. */
#include "network.h"

struct whole_word {
    uint32_t bits;

    __device__ __forceinline__ void order_with(whole_word &high)
    {
        const uint32_t a = bits, b = high.bits;
        bits = min(a, b);
        high.bits = max(a, b);
    }
};

struct two_halves {
    uint32_t bits;

    __device__ __forceinline__ void order_with(two_halves &high)
    {
        const uint32_t a = bits, b = high.bits;
        bits = __vminu2(a, b);
        high.bits = __vmaxu2(a, b);
    }
};

template <int SPLIT, int COUNT, int FIRST_GAP, int GAP, class word>
IMF_FN void merge_passes(word *v)
{
    IMF_UNROLL
    for (int i = 0; i + GAP < COUNT; i++)
        if (MERGE_COMPARES(i, GAP, FIRST_GAP, SPLIT))
            v[i].order_with(v[i + GAP]);
    if constexpr (GAP > 1)
        merge_passes<SPLIT, COUNT, FIRST_GAP, GAP / 2>(v);
}

template <int SPLIT, int COUNT, int GAP = 1, class word> IMF_FN void merge_words(word *v)
{
    if constexpr (MERGE_GAP_SUFFICES(GAP, SPLIT, COUNT))
        merge_passes<SPLIT, COUNT, GAP, GAP>(v);
    else
        merge_words<SPLIT, COUNT, 2 * GAP>(v);
}

template <int COUNT, class word> IMF_FN void sort_words(word *v)
{
    if constexpr (COUNT > 1) {
        sort_words<COUNT / 2>(v);
        sort_words<COUNT - COUNT / 2>(v + COUNT / 2);
        merge_words<COUNT / 2, COUNT>(v);
    }
}

/* Sorted values that may yet be the median. The compiler drops the work that leads to others. */
template <class word, int COUNT> struct candidates {
    word value[COUNT + 1];

    template <int ADDED, int TO_COME>
    __device__ __forceinline__ auto with(const char *centre, int sign, const int32_t *taps) const
    {
        word all[COUNT + ADDED + 1];
        IMF_UNROLL
        for (int i = 0; i < COUNT; i++)
            all[i] = value[i];
        IMF_UNROLL
        for (int i = 0; i < ADDED; i++)
            all[COUNT + i] = *(const word *)(centre + sign * taps[i]);
        sort_words<ADDED>(all + COUNT);
        if constexpr (COUNT > 0)
            merge_words<COUNT, COUNT + ADDED>(all);

        constexpr int KEPT = STILL_POSSIBLE(COUNT + ADDED, TO_COME);
        candidates<word, KEPT> kept;
        IMF_UNROLL
        for (int i = 0; i < KEPT; i++)
            kept.value[i] = all[(COUNT + ADDED - KEPT) / 2 + i];
        return kept;
    }
};

/* For four pixels from x, a multiple of 4, on; or outside the image, for the nearest four. */
IMF_FN uint4 four_words(imf_src src, int x, int y, int z)
{
    const void *low = IMF_ROW(src, row_inside(src, y), z);
    const void *high = IMF_ROW(src, row_inside(src, y + NETWORK_TILE / 2), z);
    const unsigned quad = column_inside(src, x) / 4u; /* a row's padding completes its last */
    if (src.type == IMF_U8) {
        const uint32_t a = __ldg((const uint32_t *)low + quad),
                       b = __ldg((const uint32_t *)high + quad);
        const uint32_t mask = 0x00ff00ff;
        const uint32_t left = __byte_perm(a, b, 0x5410), right = __byte_perm(a, b, 0x7632);
        return {left & mask, left >> 8 & mask, right & mask, right >> 8 & mask};
    }
    if (src.type == IMF_U16) {
        const uint2 a = __ldg((const uint2 *)low + quad), b = __ldg((const uint2 *)high + quad);
        return {__byte_perm(a.x, b.x, 0x5410), __byte_perm(a.x, b.x, 0x7632),
                __byte_perm(a.y, b.y, 0x5410), __byte_perm(a.y, b.y, 0x7632)};
    }
    const uint4 v = __ldg((const uint4 *)low + quad);
    return {key_of(IMF_F32, v.x), key_of(IMF_F32, v.y), key_of(IMF_F32, v.z), key_of(IMF_F32, v.w)};
}

/* Replaces those of four words from x on that are outside the image by the nearest inside. */
IMF_FN uint4 repeat_edges(uint4 v, int x, int width)
{
    if (x >= 0 && x + 4 <= width)
        return v;
    const int last = x < 0 ? 0 : (width - 1) % 4;
    const uint32_t edge = last == 0 ? v.x : last == 1 ? v.y : last == 2 ? v.z : v.w;
    const int inside = x < 0 ? 0 : width - x;
    return {inside > 0 ? v.x : edge, inside > 1 ? v.y : edge, inside > 2 ? v.z : edge, edge};
}

/* Each thread loads four columns of every few rows, a batch of rows at once to hide latency. */
IMF_FN void load_tile(imf_src src, imf_tile tile, int radius, int rows, uint32_t *nan_seen)
{
    enum {
        QUADS = (NETWORK_TILE + 2 * NETWORK_MARGIN) / 4,
        STEP = 2 * NETWORK_TILE / QUADS,
        BATCH = 4
    };
    const int thread = threadIdx.y * NETWORK_TILE + threadIdx.x, column = thread % QUADS * 4;
    const int x = tile.x0 - NETWORK_MARGIN + column, end = rows + 2 * radius;
    if (thread >= QUADS * STEP)
        return;
#pragma unroll 1
    for (int first = thread / QUADS; first < end; first += BATCH * STEP) {
        uint4 words[BATCH];
        IMF_UNROLL
        for (int i = 0; i < BATCH; i++)
            words[i] =
                four_words(src, x, tile.y0 - radius + min(first + i * STEP, end - 1), tile.z);
        IMF_UNROLL
        for (int i = 0; i < BATCH; i++) {
            const int row = first + i * STEP;
            if (row >= end)
                return;
            const uint4 v = repeat_edges(words[i], x, src.width);
            if (src.type == IMF_F32 && max(max(v.x, v.y), max(v.z, v.w)) == NAN_KEY)
                *nan_seen = 1;
            uint4 *to = (uint4 *)((uint32_t *)tile.scratch + row * NETWORK_PITCH + column);
            const uint32_t filler = row % 2 ? ~0u : 0;
            to[0] = v;
            if (column < NETWORK_TILE)
                to[QUADS] = {filler, filler, filler, filler};
        }
    }
}

/* COUNT is the number of samples under the disc. */
template <class word, int RADIUS, int COUNT>
IMF_FN void filter_by_network(imf_tile tile, imf_src src, imf_dst dst, const network_taps &taps,
                              uint32_t *nan_seen)
{
    constexpr int OWN = 2 * RADIUS + 1, PAIR = 2 * OWN, COMMON = COUNT - PAIR - OWN;
    constexpr int PITCH = NETWORK_PITCH * sizeof(uint32_t);
    constexpr int UNROLLED = RADIUS <= 2 ? 2 : 1; /* in larger networks the loops cost little */
    const bool packed = src.type != IMF_F32;
    const int rows = packed ? NETWORK_TILE / 2 : NETWORK_TILE, x = tile.x0 + threadIdx.x;
    load_tile(src, tile, RADIUS, rows, nan_seen);
    __syncthreads();
    if (x >= tile.x1)
        return;

    const int height = tile.y1 - tile.y0;
#pragma unroll 1
    for (int top = threadIdx.y * NETWORK_ROWS; top < min(rows, height); top += 2 * NETWORK_ROWS) {
        const char *centre = (const char *)tile.scratch + (RADIUS + top) * PITCH +
                             (NETWORK_MARGIN + threadIdx.x) * sizeof(uint32_t);
        imf_dst pixel = dst;
        pixel.data =
            (char *)IMF_ROW(dst, tile.y0 + top, tile.z) + (int64_t)x * imf_type_size(dst.type);

        const auto common =
            candidates<word, 0>().template with<COMMON, PAIR + OWN>(centre, 1, taps.offset);
#pragma unroll UNROLLED
        for (int half = 0; half < 2; half++) {
            const auto pair = common.template with<PAIR, OWN>(centre + half * 3 * PITCH,
                                                              1 - 2 * half, taps.offset + COMMON);
#pragma unroll UNROLLED
            for (int i = 0; i < 2; i++) {
                const int row = 2 * half + i;
                const auto median = pair.template with<OWN, 0>(centre + row * PITCH, 1 - 2 * i,
                                                               taps.offset + COMMON + PAIR);
                if (top + row < height)
                    put_key(pixel, 0, 0, 0, median.value[0].bits);
                if (packed && top + row + rows < height)
                    put_key(pixel, 0, rows, 0, median.value[0].bits >> 16);
                pixel.data = IMF_ROW(pixel, 1, 0);
            }
        }
    }
}

#define DEFINE_NETWORK(radius, count)                                                              \
    IMF_TUNED_KERNEL(MEDIAN_NETWORK(radius))                                                       \
    {                                                                                              \
        if (src.type == IMF_F32)                                                                   \
            filter_by_network<whole_word, radius, count>(tile, src, dst, taps, nan_seen);          \
        else                                                                                       \
            filter_by_network<two_halves, radius, count>(tile, src, dst, taps, nan_seen);          \
    }

DEFINE_NETWORK(1, 9)
DEFINE_NETWORK(2, 21)
DEFINE_NETWORK(3, 37)
DEFINE_NETWORK(4, 57)
DEFINE_NETWORK(5, 89)
