#include "outline.h"

/* Over particles. */
IMF_KERNEL(trace_outlines, (const pixel_run *, runs), (shape_sums *, shapes), (imf_src_u32, bits),
           (imf_src_u32, shape), (int, tests_shape), (uint32_t, most_steps))
{
    const traced_mask mask = {bits, shape, tests_shape != 0};
    shapes[x].outline.start_x = runs[first_run_of(&shapes[x])].x1 - 1;
    trace_outline(&shapes[x], mask, most_steps);
}

/* Over words, frame included. */
IMF_KERNEL(intersect_bits, (imf_dst_u32, bits), (imf_src_u32, other))
{
    IMF_AT(bits, x, y, 0) &= IMF_AT(other, x, y, 0);
}
