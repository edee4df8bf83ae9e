/* The kernels of bin.c again, with a block for each bin of one slice. Large bins are too few to
 * fill a GPU with a thread each. A bin has fewer than 2^30 samples. */
#include "bin.h"

#include "common/extremes.h"
#include "common/warp.h"

enum { THREADS = 256, SUMMED_AT_ONCE = 1024 };

#define LARGE_BIN_KERNEL(name, ...)                                                                \
    IMF_TUNED_KERNEL(name, IMF_BLOCK(THREADS, 1), IMF_TILE(1, 1), (imf_src, src), (imf_dst, dst),  \
                     (bin_shape, bin), __VA_ARGS__)

/* A thread's place in a bin, whose samples are numbered row by row. */
typedef struct bin_place {
    int number, column, row;
} bin_place;

IMF_FN bin_place place_of(bin_shape bin, int number)
{
    const bin_place place = {number, number % bin.width, number / bin.width};
    return place;
}

IMF_FN bin_place next_place(bin_shape bin, bin_place place)
{
    const bin_place step = place_of(bin, BLOCK_SIZE);
    const int wraps = place.column + step.column >= bin.width;
    place.number += step.number;
    place.column += step.column - wraps * bin.width;
    place.row += step.row + wraps;
    return place;
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FOR_LARGE_BINS()                                                                           \
    for (int y = tile.y0; y < tile.y1; y++)                                                        \
        for (int x = tile.x0; x < tile.x1; x++)

/* Shares the samples from `first` to `end` among the block's threads. */
#define FOR_PLACES(place, first, end)                                                              \
    for (bin_place place = place_of(bin, (first) + THREAD_INDEX); place.number < (end);            \
         place = next_place(bin, place))

#define RAW_AT(place)                                                                              \
    imf_get_raw(src, x *bin.width + place.column, y * bin.height + place.row, tile.z)
/* NOLINTEND(bugprone-macro-parentheses) */

/* A sum of floats depends on their order, so all the threads load them and one adds them. */
LARGE_BIN_KERNEL(large_bin_sum, (float, divisor), (float, zero))
{
    BLOCK_SHARED float values[SUMMED_AT_ONCE];
    const int count = bin.width * bin.height;
    FOR_LARGE_BINS () {
        float sum = 0;
        for (int first = 0; first < count; first += SUMMED_AT_ONCE) {
            const int length = imf_min(SUMMED_AT_ONCE, count - first);
            FOR_PLACES (place, first, first + length)
                values[place.number - first] = sample_value(src.type, RAW_AT(place)) - zero;
            block_sync();
            for (int i = 0; THREAD_INDEX == 0 && i < length; i++)
                sum += values[i];
            block_sync();
        }
        if (THREAD_INDEX == 0)
            imf_put(dst, x, y, tile.z, sum / divisor + zero);
    }
}

/* Of equal samples the first is taken, since 0 and -0 are equal. */
LARGE_BIN_KERNEL(large_bin_extreme, (float, sign))
{
    FOR_LARGE_BINS () {
        float greatest = -IMF_FLOAT_MAX;
        int number = 0;
        FOR_PLACES (place, 0, bin.width * bin.height) {
            const float v = sign * sample_value(src.type, RAW_AT(place));
            number = v > greatest ? place.number : number;
            greatest = imf_maxf(greatest, v);
        }
        const uint64_t rank = (uint64_t)ordered_key(greatest) << 32 | ~(uint32_t)number;
        if (block_max64(rank) == rank)
            imf_put(dst, x, y, tile.z, sign * greatest);
    }
}

/* Returns what the block's threads have found together. */
IMF_FN key_split join_splits(key_split own)
{
    BLOCK_SHARED uint32_t of_warps[3][THREADS / GPU_WARP_SIZE];
    const uint32_t reaching = warp_sum((uint32_t)own.reaching);
    const uint32_t above = ~warp_max(~(uint32_t)own.above), below = warp_max(own.below);
    block_sync();
    if (LANE == 0) {
        of_warps[0][WARP_INDEX] = reaching;
        of_warps[1][WARP_INDEX] = above;
        of_warps[2][WARP_INDEX] = below;
    }
    block_sync();
    const int warp = LANE % BLOCK_WARPS;
    const key_split all = {warp_sum(LANE == warp ? of_warps[0][warp] : 0),
                           (int)~warp_max(~of_warps[1][warp]), (int)warp_max(of_warps[2][warp])};
    return all;
}

LARGE_BIN_KERNEL(large_bin_rank, (int64_t, rank))
{
    FOR_LARGE_BINS () {
        int low = 0, high = src.type == IMF_F32 ? GREATEST_KEY : greatest_sample(src.type);
        while (low < high) {
            const int middle = high - (high - low) / 2;
            key_split split = {0, high, low};
            FOR_PLACES (place, 0, bin.width * bin.height)
                split_key(&split, positive_key(src.type, RAW_AT(place)), middle);
            split = join_splits(split);
            low = split.reaching >= rank ? split.above : low;
            high = split.reaching >= rank ? high : split.below;
        }
        if (THREAD_INDEX == 0)
            imf_put_raw(dst, x, y, tile.z, low);
    }
}
