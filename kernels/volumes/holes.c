#include "common/runs.h"
#include "common/volume_size.h"

/* Over the runs of the background: a part that reaches the border is no hole. */
IMF_KERNEL(rule_out_holes_3d, (const pixel_run *, runs), (volume_size, size), (uint32_t *, is_hole))
{
    const pixel_run run = runs[x];
    const int32_t least[3] = {run.x0, run.y % size.height, run.y / size.height};
    const int32_t end[3] = {run.x1, least[1] + 1, least[2] + 1};
    if (touches_border(size, least, end) && load_shared_word(&is_hole[run.object]))
        store_shared_word(&is_hole[run.object], 0);
}
