/* The kernels of levels.h. */
#include "levels.h"

IMF_KERNEL(flatten_peaks, (const float *, values), (const uint32_t *, basin_of),
           (const basin *, basins), (level_scale, scale), (imf_dst_u8, levels))
{
    const int at = framed_index(x, y, levels.width);
    const uint32_t number = basin_of[at];
    IMF_AT(levels, x, y, 0) = number ? flattened_level(values[at], number, basins, scale) : 0;
}

/* For a terrain that fills the image and has no false peaks. */
IMF_POINT_KERNEL(assign_levels, (const float *, values), (level_scale, scale), (imf_dst_u8, levels))
{
    const float value = values[framed_index(x, y, levels.width)];
    IMF_AT(levels, x, y, 0) = level_of_pixel(value, value, scale);
}
