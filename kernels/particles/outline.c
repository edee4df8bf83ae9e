#include "outline.h"

#include "common/runs.h"
#include "sums.h"

/* Over particles. */
IMF_KERNEL(trace_outlines, (const pixel_run *, runs), (const shape_sums *, shapes),
           (imf_src_u32, bits), (imf_src_u32, shape), (int, tests_shape), (uint32_t, most_steps),
           (outline *, outlines))
{
    const uint32_t first_run = ~shapes[x].not_first_run;
    const pixel_run run = runs[first_run];
    outline found = {run.x1 - 1, run.y, 0, 0, 0, false, false};
    trace_outline(&found, bits, shape, tests_shape, most_steps);
    outlines[x] = found;
}

/* Over words, frame included. */
IMF_KERNEL(intersect_bits, (imf_dst_u32, bits), (imf_src_u32, other))
{
    IMF_AT(bits, x, y, 0) &= IMF_AT(other, x, y, 0);
}
