/* Connected components in three dimensions. Only the joining differs from runs.c. */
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
