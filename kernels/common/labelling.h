/* The steps of finding a mask's connected components, by a lock-free union-find over its runs.
 *
 * While they are being joined, a run's `object` is its parent: an earlier run of the same object,
 * or itself. So the root is the object's first run. `earlier` has an element for each word of the
 * mask's bits, which counts the runs that start before that word. */
#ifndef KERNELS_COMMON_LABELLING_H
#define KERNELS_COMMON_LABELLING_H

#include "bits.h"
#include "runs.h"
#include "union_find.h"

IMF_FN uint32_t run_starts(imf_src_u32 bits, int word, int y)
{
    return BITS_WORD(bits, word, y) & ~left_neighbors(bits, word, y);
}

IMF_FN int word_number(imf_src_u32 bits, int word, int y)
{
    return y * (bits.width - 2) + word;
}

/* Writes the ends of the runs that start or end in a word. Each run is its own parent. */
IMF_FN void list_runs_in_word(imf_src_u32 bits, const uint32_t *earlier, pixel_run *runs, int word,
                              int y)
{
    const uint32_t pixels = BITS_WORD(bits, word, y);
    uint32_t starting = earlier[word_number(bits, word, y)];
    uint32_t ending = starting - (pixels & left_neighbors(bits, word, y) & 1);

    for (uint32_t starts = run_starts(bits, word, y); starts; starts &= starts - 1, starting++) {
        runs[starting].x0 = word * 32 + lowest_bit(starts);
        runs[starting].y = y;
        runs[starting].object = starting;
    }
    for (uint32_t ends = pixels & ~right_neighbors(bits, word, y); ends; ends &= ends - 1)
        runs[ending++].x1 = word * 32 + lowest_bit(ends) + 1;
}

IMF_FN forest forest_of_runs(pixel_run *runs)
{
    return forest_of(&runs->object, sizeof *runs);
}

/* Returns the number of runs that start at or before a pixel. */
IMF_FN uint32_t runs_up_to(imf_src_u32 bits, const uint32_t *earlier, int x, int y)
{
    const uint32_t starts = run_starts(bits, x / 32, y) & bits_before(x / 32, x + 1);
    return earlier[word_number(bits, x / 32, y)] + count_bits(starts);
}

typedef struct run_range {
    uint32_t first, end;
} run_range;

/* Returns the runs of a row that have a pixel in the columns from `left` to `right`. */
IMF_FN run_range runs_between(imf_src_u32 bits, const uint32_t *earlier, int left, int right, int y)
{
    const run_range range = {runs_up_to(bits, earlier, left, y) - bit_at(bits, left, y),
                             runs_up_to(bits, earlier, right, y)};
    return range;
}

/* Unites a run with those that it touches in another row. `reach` is 1 if pixels in neighbouring
 * columns are connected, else 0. */
IMF_FN void join_run_to_row(imf_src_u32 bits, const uint32_t *earlier, pixel_run *runs,
                            uint32_t run, int row, int reach)
{
    const int left = imf_max(runs[run].x0 - reach, 0);
    const int right = imf_min(runs[run].x1 + reach, (bits.width - 2) * 32) - 1;
    const run_range touched = runs_between(bits, earlier, left, right, row);
    for (uint32_t other = touched.first; other < touched.end; other++)
        unite(forest_of_runs(runs), run, other);
}

/* Unites a run with those that it touches in the row above, if there is one. */
IMF_FN void join_run(imf_src_u32 bits, const uint32_t *earlier, pixel_run *runs, uint32_t run,
                     int reach)
{
    if (runs[run].y > 0)
        join_run_to_row(bits, earlier, runs, run, runs[run].y - 1, reach);
}

#endif
