/* Each kernel makes a sample from a block of them, in ImageJ's order and in its floats. A thread
 * does a run of bins side by side, so that on the CPU no step waits for the one before. On a GPU a
 * run is one bin. */
#include "bin.h"

#include "common/warp.h"

enum { RUN = IMF_GPU ? 1 : 32 };

/* The bins of `length` output pixels, from (x, y, z) on. */
typedef struct bin_run {
    imf_src src;
    imf_dst dst;
    bin_shape bin;
    int x, y, z, length;
} bin_run;

#define BIN_KERNEL(name, ...)                                                                      \
    IMF_TUNED_KERNEL(name, IMF_BLOCK(256, 1), IMF_TILE(32, 8), (imf_src, src), (imf_dst, dst),     \
                     (bin_shape, bin), __VA_ARGS__)

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FOR_RUNS(run)                                                                              \
    for (bin_run run = {src, dst, bin, 0, tile.y0 + WARP_INDEX, tile.z, 0}; run.y < tile.y1;       \
         run.y += BLOCK_WARPS)                                                                     \
        for (run.x = tile.x0 + LANE; (run.length = imf_min(tile.x1 - run.x, RUN)) > 0;             \
             run.x += WARP_SIZE * run.length)

#define FOR_BIN(run)                                                                               \
    for (int slice = 0, plane = first_plane_for(run.bin.slices, run.z);                            \
         slice < run.bin.slices.size; slice++, plane += run.bin.slices.colors)                     \
        for (int row = run.y * run.bin.height; row < (run.y + 1) * run.bin.height; row++)          \
            for (int column = 0; column < run.bin.width; column++)

/* Within FOR_BIN: the raw sample of the run's bin i. */
#define RAW_OF_BIN(run, i) imf_get_raw(run.src, (run.x + (i)) * run.bin.width + column, row, plane)
/* NOLINTEND(bugprone-macro-parentheses) */

/* `zero` is the sample that stands for 0. */
BIN_KERNEL(bin_sum, (float, divisor), (float, zero))
{
    FOR_RUNS (run) {
        float sums[RUN] = {0};
        FOR_BIN (run)
            for (int i = 0; i < run.length; i++)
                sums[i] += sample_value(src.type, RAW_OF_BIN(run, i)) - zero;
        IMF_INDEPENDENT
        for (int i = 0; i < run.length; i++)
            imf_put(dst, run.x + i, run.y, run.z, sums[i] / divisor + zero);
    }
}

/* Does what bin_sum does for bins of 2 x 2, where loops would cost more than the sums. */
IMF_POINT_KERNEL(bin_sum_of_four, (imf_src, src), (imf_dst, dst), (float, divisor), (float, zero))
{
    float sum = 0;
    IMF_UNROLL
    for (int i = 0; i < 4; i++)
        sum += imf_get(src, 2 * x + i % 2, 2 * y + i / 2, z) - zero;
    imf_put(dst, x, y, z, sum / divisor + zero);
}

/* `sign` is 1 for the greatest sample, and -1 for the least. */
BIN_KERNEL(bin_extreme, (float, sign))
{
    FOR_RUNS (run) {
        float greatest[RUN];
        for (int i = 0; i < RUN; i++)
            greatest[i] = -IMF_FLOAT_MAX;
        FOR_BIN (run)
            for (int i = 0; i < run.length; i++)
                greatest[i] =
                    imf_maxf(greatest[i], sign * sample_value(src.type, RAW_OF_BIN(run, i)));
        IMF_INDEPENDENT
        for (int i = 0; i < run.length; i++)
            imf_put(dst, run.x + i, run.y, run.z, sign * greatest[i]);
    }
}

/* Each pass halves the range that the sample lies in, and then shrinks the range to the samples in
 * it. */
IMF_FN int rank_by_halving(bin_run run, int i, int64_t rank)
{
    int low = GREATEST_KEY, high = 0;
    FOR_BIN (run) {
        const int key = positive_key(run.src.type, RAW_OF_BIN(run, i));
        low = imf_min(low, key);
        high = imf_max(high, key);
    }
    while (low < high) {
        const int middle = high - (high - low) / 2;
        key_split split = {0, high, low};
        FOR_BIN (run)
            split_key(&split, positive_key(run.src.type, RAW_OF_BIN(run, i)), middle);
        low = split.reaching >= rank ? split.above : low;
        high = split.reaching >= rank ? high : split.below;
    }
    return low;
}

/* Up to this rank, the CPU is faster keeping each bin's greatest samples in order, which has no
 * branches. */
enum { MAX_KEPT = 64 };

IMF_FN void rank_by_insertion(bin_run run, int rank)
{
    int kept[MAX_KEPT][RUN], keys[RUN] = {0};
    memset(kept, 0, sizeof *kept * rank);
    FOR_BIN (run) {
        for (int i = 0; i < run.length; i++)
            keys[i] = positive_key(run.src.type, RAW_OF_BIN(run, i));
        for (int place = 0; place < rank; place++) {
            for (int i = 0; i < RUN; i++) {
                const int held = kept[place][i];
                kept[place][i] = imf_max(held, keys[i]);
                keys[i] = imf_min(held, keys[i]);
            }
        }
    }
    for (int i = 0; i < run.length; i++)
        imf_put_raw(run.dst, run.x + i, run.y, run.z, kept[rank - 1][i]);
}

/* Finds the sample that is `rank`th from the top, which the bin must have. */
BIN_KERNEL(bin_rank, (int64_t, rank))
{
    FOR_RUNS (run) {
        if (!IMF_GPU && rank <= MAX_KEPT)
            rank_by_insertion(run, (int)rank);
        else
            for (int i = 0; i < run.length; i++)
                imf_put_raw(dst, run.x + i, run.y, run.z, rank_by_halving(run, i, rank));
    }
}
