/* Prepares a terrain for flood.h. */
#include "flood.h"

#include "basins.h"

IMF_GPU_ONLY_KERNEL(FLOOD_SMALL_OBJECTS);
IMF_GPU_ONLY_KERNEL(FLOOD_LARGE_OBJECTS);

/* Over pixels, after the basins have merged until each cluster has a summit or is a whole object.
 * Puts each pixel's cell in the place of its basin's number. An object with no summit gets none. */
IMF_KERNEL(assign_levels, (const int32_t *, pixels), (const float *, values),
           (const basin *, basins), (int, width), (double, offset), (double, scale),
           (uint32_t *, words))
{
    prefetch(values, pixels, x, width + 2);
    prefetch(words, pixels, x, 0);
    const int at = pixels[x];
    const uint32_t number = words[at];
    const float flattened = imf_minf(values[at], basins[number].spill);
    const int steps = imf_trunc((flattened - offset) * scale + 0.5);
    bool is_rim = false;
    IMF_UNROLL
    for (int direction = 0; direction < 8; direction++)
        is_rim |= imf_is_nan(values[neighbor_of(at, direction, width)]);

    if (values[at] == SUMMIT_HEIGHT)
        words[at] = CELL_SUMMIT;
    else if (cluster_top(basins, number) != SUMMIT_HEIGHT)
        words[at] = 0;
    else
        words[at] = (1 + imf_clamp(steps, 0, TOP_LEVEL - 1)) | (is_rim ? CELL_RIM : 0);
}

IMF_POINT_KERNEL(show_set_cells, (const uint32_t *, cells), (imf_dst_u8, dst))
{
    IMF_AT(dst, x, y, 0) = cells[framed_index(x, y, dst.width)] & CELL_SET ? 255 : 0;
}
