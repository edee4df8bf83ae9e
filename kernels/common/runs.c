/* Connected components, with a kernel for each step of labelling.h. */
#include "labelling.h"

/* Over words. */
IMF_KERNEL(count_runs, (imf_src_u32, bits), (uint32_t *, counts))
{
    counts[word_number(bits, x, y)] = count_bits(run_starts(bits, x, y));
}

/* Over words. */
IMF_KERNEL(list_runs, (imf_src_u32, bits), (const uint32_t *, earlier), (pixel_run *, runs))
{
    list_runs_in_word(bits, earlier, runs, x, y);
}

/* Over runs. */
IMF_KERNEL(join_runs, (imf_src_u32, bits), (const uint32_t *, earlier), (pixel_run *, runs),
           (int, reach))
{
    join_run(bits, earlier, runs, x, reach);
}

/* Over runs. */
IMF_KERNEL(find_roots, (pixel_run *, runs), (uint32_t *, is_root))
{
    is_root[x] = point_at_root(forest_of_runs(runs), x) == (uint32_t)x;
}

/* Over runs. */
IMF_KERNEL(name_objects, (pixel_run *, runs), (const uint32_t *, earlier_roots))
{
    runs[x].object = earlier_roots[runs[x].object];
}

/* Over runs: gives each object's pixels its value, a raw sample, unless that is 0. If dst has
 * several planes, the runs are those of a tall mask. */
IMF_KERNEL(paint_objects, (const pixel_run *, runs), (const uint32_t *, values), (imf_dst, dst))
{
    pixel_run run = runs[x];
    imf_dst plane = dst;
    if (dst.depth > 1) {
        const int own = plane_of_row(run.y, dst.height);
        plane.data = IMF_ROW(dst, 0, own);
        run.y -= top_of_plane(own, dst.height);
    }
    paint_run(plane, run, values[run.object]);
}
