/* The fold of fold.h, for a segment of pixels in a row. */
#ifndef KERNELS_RANK_FOLD_CPU_H
#define KERNELS_RANK_FOLD_CPU_H

#include "fold.h"

enum { FOLD_SEGMENT = 2048 }; /* the most pixels in a segment */

/* A segment of `count` pixels from (x, y, z). */
typedef struct row_segment {
    int x, y, z, count;
} row_segment;

enum { FOLD_MARGIN = (DISC_MAX_REACH + 63) / 64 * 64 };

IMF_FN const void *segment_start(imf_src src, row_segment segment, int dy)
{
    const char *row = IMF_ROW(src, row_inside(src, segment.y + dy), segment.z);
    return row + (int64_t)segment.x * imf_type_size(src.type);
}

/* Defines name(totals, src, window, segment). A `total` starts as `empty`; add(total, sample) takes
 * a sample into it, and join(total, total) another total. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define DEFINE_DISC_FOLD(name, sample, total, empty, add, join)                                    \
    IMF_FN void name(total *restrict totals, imf_src src, disc window, row_segment segment)        \
    {                                                                                              \
        _Alignas(64) total storage[FOLD_SEGMENT + 2 * FOLD_MARGIN];                                \
        total *const columns = storage + FOLD_MARGIN;                                              \
        const int first = -imf_min(window.reach, segment.x);                                       \
        const int end = imf_min(segment.count + window.reach, src.width - segment.x);              \
        const sample *level = segment_start(src, segment, 0);                                      \
        for (int i = first; i < end; i++)                                                          \
            columns[i] = add(empty, level[i]);                                                     \
        for (int i = 0; i < segment.count; i++)                                                    \
            totals[i] = empty;                                                                     \
                                                                                                   \
        for (int dx = window.reach, dy = 1; dx >= 0; dx--) {                                       \
            for (; disc_holds(window, dx, dy); dy++) {                                             \
                const sample *above = segment_start(src, segment, -dy),                            \
                             *below = segment_start(src, segment, dy);                             \
                for (int i = first; i < end; i++)                                                  \
                    columns[i] = add(add(columns[i], above[i]), below[i]);                         \
            }                                                                                      \
            const total leftmost = columns[first], rightmost = columns[end - 1];                   \
            for (int i = -dx; i < imf_min(first, segment.count - dx); i++)                         \
                columns[i] = leftmost;                                                             \
            for (int i = imf_max(end, dx); i < segment.count + dx; i++)                            \
                columns[i] = rightmost;                                                            \
            if (dx > 0)                                                                            \
                for (int i = 0; i < segment.count; i++)                                            \
                    totals[i] = join(totals[i], join(columns[i - dx], columns[i + dx]));           \
        }                                                                                          \
        for (int i = 0; i < segment.count; i++)                                                    \
            totals[i] = join(totals[i], columns[i]);                                               \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
