/* Walks down strips with a ring of rows of keys, and sorts each pixel's samples by a network that
 * the compiler unrolls, prunes and vectorises along the row. */
#include "key_rows_cpu.h"
#include "small_disc.h"

enum { REACH = SMALL_DISC_SIDE / 2, STRIP_BYTES = SMALL_DISC_PITCH - 64 };
enum { LEVELS = 5 }; /* of merging, enough for 32 samples */

/* Whether Batcher's merge sort compares values i and i + gap, as it merges lists `sorted` long. */
IMF_FN bool compares(int i, int gap, int sorted, int count)
{
    const bool in_one_merge = i / (2 * sorted) == (i + gap) / (2 * sorted);
    return gap > 0 && i + gap < count && in_one_merge && (gap == sorted) == !(i & gap);
}

/* Defines the median of the disc over `x` in `rows`. Narrow keys fit more in a vector. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define DEFINE_MEDIAN(name, key)                                                                   \
    IMF_FN key name(char *const *rows, ptrdiff_t x, disc window)                                   \
    {                                                                                              \
        key keys[RADIUS_2_SAMPLES], *next = keys;                                                  \
        IMF_UNROLL                                                                                 \
        for (int at = 0; at < SMALL_DISC_SIDE * SMALL_DISC_SIDE; at++) {                           \
            const int column = at % SMALL_DISC_SIDE, row = at / SMALL_DISC_SIDE;                   \
            if (disc_holds(window, column - REACH, row - REACH))                                   \
                *next++ = ((const key *)rows[row])[x + column];                                    \
        }                                                                                          \
        IMF_UNROLL                                                                                 \
        for (int pass = 0; pass < LEVELS * LEVELS; pass++) {                                       \
            const int sorted = 1 << pass / LEVELS, gap = sorted >> pass % LEVELS;                  \
            IMF_UNROLL                                                                             \
            for (int i = 0; i < window.count; i++) {                                               \
                if (!compares(i, gap, sorted, window.count))                                       \
                    continue;                                                                      \
                const key a = keys[i], b = keys[i + gap];                                          \
                keys[i] = a < b ? a : b;                                                           \
                keys[i + gap] = a < b ? b : a;                                                     \
            }                                                                                      \
        }                                                                                          \
        return keys[window.count / 2];                                                             \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_MEDIAN(median_u8, uint8_t)
DEFINE_MEDIAN(median_u16, uint16_t)
DEFINE_MEDIAN(median_u32, uint32_t)

/* `rows` are those around `y`, from REACH to the left of `x`. */
IMF_FN void filter_run(imf_dst dst, int x, int count, int y, int z, char *const *rows, disc window)
{
    IMF_INDEPENDENT
    for (int i = 0; i < count; i++)
        put_key(dst, x + i, y, z,
                dst.type == IMF_U8    ? median_u8(rows, i, window)
                : dst.type == IMF_U16 ? median_u16(rows, i, window)
                                      : median_u32(rows, i, window));
}

IMF_TUNED_KERNEL(MEDIAN_SMALL_DISC)
{
    char *rows[SMALL_DISC_SIDE];
    for (int i = 0; i < SMALL_DISC_SIDE; i++)
        rows[i] = (char *)tile.scratch + i * SMALL_DISC_PITCH;

    bool nan = false;
    for (int x = tile.x0, count; x < tile.x1; x += count) {
        count = imf_min(STRIP_BYTES / imf_type_size(src.type), tile.x1 - x);
        for (int y = tile.y0 - 2 * REACH; y < tile.y1; y++) {
            char *newest = rows[0];
            for (int i = 1; i < SMALL_DISC_SIDE; i++)
                rows[i - 1] = rows[i];
            rows[SMALL_DISC_SIDE - 1] = newest;
            nan |= load_keys(newest, src, x - REACH, count + 2 * REACH, y + REACH, tile.z);
            if (y < tile.y0)
                continue;
            if (samples == RADIUS_1_SAMPLES)
                filter_run(dst, x, count, y, tile.z, rows, (disc){2, 1, RADIUS_1_SAMPLES});
            else
                filter_run(dst, x, count, y, tile.z, rows, (disc){5, 2, RADIUS_2_SAMPLES});
        }
    }
    if (nan)
        imf_atomic_max(nan_seen, 1);
}
