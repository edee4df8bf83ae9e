/* What the objects of a volume need beyond runs.c and label_runs.c. */
#include "labelling.h"

/* Over runs, whose rows go on through planes of `height`. `reach` is 1 if voxels that touch at an
 * edge or a corner are connected, else 0. */
IMF_KERNEL(join_volume_runs, (imf_src_u32, bits), (const uint32_t *, earlier), (pixel_run *, runs),
           (int, height), (int, reach))
{
    const int row = runs[x].y, in_plane = row % height;
    if (in_plane > 0)
        join_run_to_row(bits, earlier, runs, x, row - 1, reach);
    if (row < height)
        return;
    for (int dy = imf_max(-reach, -in_plane); dy <= imf_min(reach, height - 1 - in_plane); dy++)
        join_run_to_row(bits, earlier, runs, x, row - height + dy, reach);
}

/* Over the runs of integer labels. `is_used` has an element for each raw sample. */
IMF_KERNEL(mark_used_labels, (const pixel_run *, runs), (uint32_t *, is_used))
{
    raise_to(&is_used[runs[x].object], 1);
}

/* Over those runs. `earlier` counts the labels in use below each raw sample. */
IMF_KERNEL(number_used_labels, (pixel_run *, runs), (const uint32_t *, earlier),
           (uint32_t *, raw_labels))
{
    const uint32_t raw = runs[x].object;
    runs[x].object = earlier[raw];
    store_shared_word(&raw_labels[earlier[raw]], raw);
}
