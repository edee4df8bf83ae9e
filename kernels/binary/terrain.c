/* Lists the pixels of a terrain: in raster order, and object by object. */
#include "terrain.h"

#include "common/runs.h"

/* Over runs. */
IMF_KERNEL(sum_areas, (const pixel_run *, runs), (uint32_t *, lengths), (uint32_t *, areas),
           (uint32_t *, largest))
{
    const pixel_run run = runs[x];
    const uint32_t length = run.x1 - run.x0;
    lengths[x] = length;
    raise_to(largest, imf_atomic_add(&areas[run.object], length) + length);
}

/* Over runs. `next` begins as where each object's list does. */
IMF_KERNEL(list_pixels, (const pixel_run *, runs), (const uint32_t *, run_starts),
           (uint32_t *, next), (int, width), (int32_t *, pixels), (int32_t *, by_object))
{
    const pixel_run run = runs[x];
    const int first = framed_index(run.x0, run.y, width), length = run.x1 - run.x0;
    int32_t *in_order = pixels + run_starts[x];
    int32_t *in_object = by_object + imf_atomic_add(&next[run.object], length);
    for (int i = 0; i < length; i++)
        in_order[i] = in_object[i] = first + i;
}
