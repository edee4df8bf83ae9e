#include <imgfilter/kernel.h>

/* Each item counts one column of the selection. Integers add up to the same total in any order,
 * so the result does not depend on the device. `mask` is ignored unless `has_mask`. */
IMF_KERNEL(count_above, (imf_src, src), (imf_src_u8, mask), (bool, has_mask), (int, height),
           (float, level), (uint64_t *, counts))
{
    uint64_t count = 0;
    for (int row = y; row < y + height; row++)
        count += imf_get(src, x, row, z) > level && (!has_mask || IMF_AT(mask, x, row, 0));
    imf_atomic_add64(&counts[z], count);
}
