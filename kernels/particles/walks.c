/* The kernels of walks.h.
 *
 * The threads of a warp take turns wherever their objects differ. So while a GPU has warps to
 * spare, only every `spacing`-th item takes an object. */
#include "walks.h"

/* Over records, by a plane for each kind of walk. */
IMF_KERNEL(walk_objects, (const pixel_run *, runs), (shape_sums *, shapes),
           (object_details *, details), (vertex *, hulls), (boundary_edge *, edges),
           (walk_plan, plan), (int, spacing))
{
    const walk_memory memory = {runs, shapes, details, hulls, edges};
    if (x % spacing == 0 && !is_left_to_host(&shapes[x / spacing], plan))
        walk_object(memory, plan, x / spacing, z);
}

/* Over records. */
IMF_KERNEL(sum_value_moments, (const pixel_run *, runs), (const shape_sums *, shapes),
           (object_details *, details), (imf_src, image), (walk_plan, plan), (int, spacing))
{
    if (x % spacing == 0 && !is_left_to_host(&shapes[x / spacing], plan))
        details[x / spacing].values = sum_moments(runs, &shapes[x / spacing], image, plan.zero);
}
