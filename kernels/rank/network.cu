/* A block copies its tile and a margin into shared memory as words, laid out as network.h says.
 * A thread then takes a column of words, four rows at a time, and sorts in its registers. */
#include "common/sorting_network_gpu.h"
#include "common/vectors.h"
#include "network.h"

enum { NETWORK_THREADS = 2 * NETWORK_TILE_WORDS };

/* Sorted words that may yet be the median. The compiler drops the work that leads to others. */
template <bool PACKED, int COUNT> struct candidates {
    uint32_t word[COUNT + 1];

    /* Returns the candidates that remain after the next ADDED samples, with TO_COME still to
     * follow. */
    template <int ADDED, int TO_COME>
    __device__ __forceinline__ auto with(const char *centre, const int32_t *taps) const
    {
        uint32_t all[COUNT + ADDED + 1];
        IMF_UNROLL
        for (int i = 0; i < COUNT + ADDED; i++)
            all[i] = i < COUNT ? word[i] : *(const uint32_t *)(centre + taps[i - COUNT]);
        sort_words<PACKED, COUNT, ADDED>(all);

        constexpr int KEPT = STILL_POSSIBLE(COUNT + ADDED, TO_COME);
        candidates<PACKED, KEPT> kept;
        IMF_UNROLL
        for (int i = 0; i < KEPT; i++)
            kept.word[i] = all[(COUNT + ADDED - KEPT) / 2 + i];
        return kept;
    }
};

/* Stores four words of a shared row at `to`; key(i) is the key of their i-th pixel. Returns
 * whether one is NaN. */
template <class function> IMF_FN bool put_four_words(uint32_t *to, imf_type type, function key)
{
    if (type == IMF_F32) {
        const uint4 keys = {key(0), key(1), key(2), key(3)};
        *(uint4 *)to = keys;
        return max(max(keys.x, keys.y), max(keys.z, keys.w)) == NAN_KEY;
    }
    const auto pair = [&](int i) { return key(i) | key(i + 1) << 16; };
    *(uint4 *)to = {pair(0), pair(2), pair(4), pair(6)};
    *(uint4 *)(to + NETWORK_ODD_WORDS) = {pair(1), pair(3), pair(5), pair(7)};
    return false;
}

/* A thread loads four words of every few rows. Returns whether it met NaN. */
IMF_FN bool load_tile(imf_tile tile, imf_src_u8 bytes, imf_type type, int radius)
{
    const imf_src src = {bytes.data,   bytes.pitch, bytes.stride, bytes.width,
                         bytes.height, bytes.depth, type};
    constexpr int FOURS = NETWORK_ODD_WORDS / 4, STEP = NETWORK_THREADS / FOURS;
    const unsigned thread = threadIdx.y * NETWORK_TILE_WORDS + threadIdx.x;
    const int column = thread % FOURS * 4, length = 4 * word_pixels(src.type);
    const int x = (tile.x0 - NETWORK_MARGIN + column) * word_pixels(src.type);
    const int top = tile.y0 - radius, rows = NETWORK_TILE_ROWS + 2 * radius;
    uint32_t *to = (uint32_t *)tile.scratch + column;
    bool nan = false;
    if (thread >= FOURS * STEP)
        return nan;
    if (x < 0 || src.width - x <= length) { /* these pixels, or the next, lie outside */
#pragma unroll 1
        for (int row = thread / FOURS; row < rows; row += STEP)
            nan |= put_four_words(to + row * NETWORK_PITCH, src.type,
                                  [&](int i) { return key_at(src, x + i, top + row, tile.z); });
        return nan;
    }
#pragma unroll 3
    for (int row = thread / FOURS; row < rows; row += STEP) {
        const int y = row_inside(src, top + row);
        const sample_vector vector = load_vector(src, x, y, tile.z, length);
        nan |= put_four_words(to + row * NETWORK_PITCH, src.type, [&](int i) {
            return key_of(src.type, i < length ? vector_sample(vector, src.type, i)
                                               : imf_get_raw(src, x + i, y, tile.z));
        });
    }
    return nan;
}

/* Each type has a loop of its own, in which it is a constant. */
IMF_FN void fill_shared_rows(imf_tile tile, imf_src_u8 src, const network_layout &layout,
                             uint32_t *nan_seen)
{
    if (layout.type == IMF_U8)
        load_tile(tile, src, IMF_U8, layout.radius);
    else if (layout.type == IMF_U16)
        load_tile(tile, src, IMF_U16, layout.radius);
    else if (load_tile(tile, src, IMF_F32, layout.radius))
        *nan_seen = 1;

    uint32_t *filler = (uint32_t *)tile.scratch + NETWORK_MARGIN + FILLER_DISTANCE + threadIdx.x;
#pragma unroll 1
    for (int row = threadIdx.y; row < NETWORK_TILE_ROWS && layout.has_filler; row += 2)
        filler[(layout.radius + row) * NETWORK_PITCH] = threadIdx.y ? ~0u : 0;
}

template <bool PACKED> IMF_FN void put_word(uint8_t *to, imf_type type, uint32_t word)
{
    if (PACKED && type == IMF_U8)
        *(uint16_t *)to = __byte_perm(word, 0, 0x20);
    else
        *(uint32_t *)to = PACKED ? word : raw_of(IMF_F32, word);
}

/* Counts the samples of the disc with a whole radius. */
IMF_FN constexpr int samples_within(int radius)
{
    int count = 0;
    for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++)
            count += dx * dx + dy * dy <= radius * radius + 1;
    return count;
}

template <bool PACKED, int RADIUS>
IMF_FN void filter_column(imf_tile tile, imf_dst_u8 dst, const network_layout &layout)
{
    /* The samples that each stage adds. */
    constexpr int OWN = 2 * RADIUS + 1, PAIR = 2 * OWN;
    constexpr int COMMON = samples_within(RADIUS) - PAIR - OWN;
    constexpr int UNROLLED = RADIUS <= 2 ? 2 : 1; /* in larger networks the loops cost little */
    const uint32_t *column = (uint32_t *)tile.scratch + NETWORK_MARGIN + threadIdx.x;
    const int64_t x = tile.x0 + threadIdx.x;
    const int height = tile.y1 - tile.y0;
#pragma unroll 1
    for (int top = threadIdx.y * NETWORK_ROWS; top < height; top += 2 * NETWORK_ROWS) {
        const char *centre = (const char *)(column + (RADIUS + top) * NETWORK_PITCH);
        uint8_t *out = IMF_ROW(dst, tile.y0 + top, tile.z) + x * (layout.type == IMF_U8 ? 2 : 4);
        const auto common =
            candidates<PACKED, 0>().template with<COMMON, PAIR + OWN>(centre, layout.taps);
#pragma unroll UNROLLED
        for (int half = 0; half < 2; half++) {
            const int32_t *taps = layout.taps + COMMON + half * (PAIR + 2 * OWN);
            const auto pair = common.template with<PAIR, OWN>(centre, taps);
#pragma unroll UNROLLED
            for (int i = 0; i < 2; i++, out += dst.pitch) {
                const auto median = pair.template with<OWN, 0>(centre, taps + PAIR + i * OWN);
                if (2 * half + i < height - top)
                    put_word<PACKED>(out, layout.type, median.word[0]);
            }
        }
    }
}

/* Takes the network for the layout, whose radius is from RADIUS to LAST. */
template <int RADIUS, int LAST>
IMF_FN void choose_network(imf_tile tile, imf_dst_u8 dst, const network_layout &layout)
{
    if (layout.radius > RADIUS) {
        if constexpr (RADIUS < LAST)
            choose_network<RADIUS + 1, LAST>(tile, dst, layout);
    } else if (layout.type != IMF_F32) {
        filter_column<true, RADIUS>(tile, dst, layout);
    } else if constexpr (RADIUS <= GPU_FLOAT_NETWORK_RADIUS) {
        filter_column<false, RADIUS>(tile, dst, layout);
    }
}

#define DEFINE_NETWORKS(first, last)                                                               \
    IMF_TUNED_KERNEL(MEDIAN_NETWORKS_TO(last))                                                     \
    {                                                                                              \
        fill_shared_rows(tile, src, layout, nan_seen);                                             \
        __syncthreads();                                                                           \
        if ((int)threadIdx.x < tile.x1 - tile.x0)                                                  \
            choose_network<first, last>(tile, dst, layout);                                        \
    }

DEFINE_NETWORKS(1, 4)
DEFINE_NETWORKS(5, 6)
DEFINE_NETWORKS(7, 8)
