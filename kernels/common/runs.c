/* Connected components, by a lock-free union-find over runs. Until name_objects, a run's `object`
 * is its parent: an earlier run of the same object, or itself. So the root is the first run. */
#include "runs.h"

#include "bits.h"
#include "union_find.h"

IMF_FN uint32_t run_starts(imf_src_u32 bits, int word, int y)
{
    return BITS_WORD(bits, word, y) & ~left_neighbors(bits, word, y);
}

IMF_FN int word_number(imf_src_u32 bits, int word, int y)
{
    return y * (bits.width - 2) + word;
}

/* Over words. */
IMF_KERNEL(count_runs, (imf_src_u32, bits), (uint32_t *, counts))
{
    counts[word_number(bits, x, y)] = count_bits(run_starts(bits, x, y));
}

/* Over words. `earlier` counts the runs that start before each. */
IMF_KERNEL(list_runs, (imf_src_u32, bits), (const uint32_t *, earlier), (pixel_run *, runs))
{
    const uint32_t word = BITS_WORD(bits, x, y);
    uint32_t starting = earlier[word_number(bits, x, y)];
    uint32_t ending = starting - (word & left_neighbors(bits, x, y) & 1);

    for (uint32_t starts = run_starts(bits, x, y); starts; starts &= starts - 1, starting++) {
        runs[starting].x0 = x * 32 + lowest_bit(starts);
        runs[starting].y = y;
        runs[starting].object = starting;
    }
    for (uint32_t ends = word & ~right_neighbors(bits, x, y); ends; ends &= ends - 1)
        runs[ending++].x1 = x * 32 + lowest_bit(ends) + 1;
}

IMF_FN forest forest_of_runs(pixel_run *runs)
{
    return forest_of(&runs->object, sizeof *runs);
}

/* The number of runs that start at or before a pixel. */
IMF_FN uint32_t runs_up_to(imf_src_u32 bits, const uint32_t *earlier, int x, int y)
{
    const uint32_t starts = run_starts(bits, x / 32, y) & bits_before(x / 32, x + 1);
    return earlier[word_number(bits, x / 32, y)] + count_bits(starts);
}

/* Over runs. `reach` is 1 if pixels that touch at a corner are connected, else 0. */
IMF_KERNEL(join_runs, (imf_src_u32, bits), (const uint32_t *, earlier), (pixel_run *, runs),
           (int, reach))
{
    const int above = runs[x].y - 1;
    if (above < 0)
        return;
    const int left = imf_max(runs[x].x0 - reach, 0);
    const int right = imf_min(runs[x].x1 + reach, (bits.width - 2) * 32) - 1;
    const uint32_t first = runs_up_to(bits, earlier, left, above) - bit_at(bits, left, above);
    const uint32_t end = runs_up_to(bits, earlier, right, above);
    for (uint32_t touched = first; touched < end; touched++)
        unite(forest_of_runs(runs), x, touched);
}

/* Over runs: points each at its root. */
IMF_KERNEL(find_roots, (pixel_run *, runs), (uint32_t *, is_root))
{
    is_root[x] = point_at_root(forest_of_runs(runs), x) == (uint32_t)x;
}

/* Over runs. */
IMF_KERNEL(name_objects, (pixel_run *, runs), (const uint32_t *, earlier_roots))
{
    runs[x].object = earlier_roots[runs[x].object];
}

/* Over runs: gives each object's pixels its value, unless that is 0. */
IMF_KERNEL(paint_objects, (const pixel_run *, runs), (const uint32_t *, values), (imf_dst, dst))
{
    const pixel_run run = runs[x];
    const uint32_t value = values[run.object];
    if (value == 0)
        return;
    for (int column = run.x0; column < run.x1; column++)
        imf_put_raw(dst, column, run.y, 0, value);
}
