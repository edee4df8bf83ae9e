#include "nearest.h"

IMF_POINT_KERNEL(start_costs, (imf_src, labels), (float, zero), (uint32_t, too_far),
                 (imf_dst_u32, costs))
{
    IMF_AT(costs, x, y, z) = imf_get(labels, x, y, z) == zero ? too_far : 0;
}

/* The pointers are to the start of a line of `length` elements, `step` apart. */
IMF_FN void find_source(nearest_pass pass, int index, int length, int64_t step,
                        const uint32_t *costs, uint32_t *sources, uint32_t *new_costs)
{
    const int at = pass.first + index * pass.spacing, after = length - 1 - at;
    int low = imf_max(at - pass.reach, 0), high = at + imf_min(pass.reach, after);
    if (pass.first > 0)
        low = imf_max(low, (int)sources[(at - pass.first) * step]);
    if (pass.first > 0 && pass.first <= after)
        high = imf_min(high, (int)sources[(at + pass.first) * step]);

    uint32_t least = ~0u;
    int nearest = low;
    for (int source = low; source <= high; source++) {
        const uint32_t cost = (uint32_t)((at - source) * (at - source)) + costs[source * step];
        nearest = cost < least ? source : nearest;
        least = cost < least ? cost : least;
    }
    sources[at * step] = nearest;
    new_costs[at * step] = least < pass.too_far ? least : pass.too_far;
}

/* Over columns, and the pass's positions in them. */
IMF_KERNEL(find_nearest_rows, (imf_src_u32, costs), (nearest_pass, pass), (imf_dst_u32, rows),
           (imf_dst_u32, new_costs))
{
    find_source(pass, y, costs.height, costs.pitch / (int64_t)sizeof(uint32_t),
                IMF_ROW(costs, 0, z) + x, IMF_ROW(rows, 0, z) + x, IMF_ROW(new_costs, 0, z) + x);
}

/* Over the pass's positions, and rows. */
IMF_KERNEL(find_nearest_columns, (imf_src_u32, costs), (nearest_pass, pass), (imf_dst_u32, columns),
           (imf_dst_u32, new_costs))
{
    find_source(pass, x, costs.width, 1, IMF_ROW(costs, y, z), IMF_ROW(columns, y, z),
                IMF_ROW(new_costs, y, z));
}

/* A pixel whose cost is from `least` to below `too_far` takes its source's label. */
IMF_POINT_KERNEL(copy_nearest_labels, (imf_src, labels), (imf_src_u32, rows),
                 (imf_src_u32, columns), (imf_src_u32, costs), (uint32_t, least),
                 (uint32_t, too_far), (float, zero), (imf_dst, dst))
{
    const uint32_t cost = IMF_AT(costs, x, y, z);
    const int column = (int)IMF_AT(columns, x, y, z);
    if (cost >= least && cost < too_far)
        imf_put_raw(dst, x, y, z, imf_get_raw(labels, column, (int)IMF_AT(rows, column, y, z), z));
    else
        imf_put(dst, x, y, z, zero);
}
