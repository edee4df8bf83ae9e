/* Prepares a terrain for flood.h. */
#include "levels.h"

IMF_GPU_ONLY_KERNEL(FLOOD_SMALL_OBJECTS);
IMF_GPU_ONLY_KERNEL(FLOOD_LARGE_OBJECTS);

/* Over pixels: puts each pixel's cell in the place of its basin's number. */
IMF_KERNEL(flatten_peaks, (const int32_t *, pixels), (const float *, values),
           (const basin *, basins), (int, width), (level_scale, levels), (uint32_t *, words))
{
    prefetch(values, pixels, x, width + 2);
    prefetch(words, pixels, x, 0);
    const int at = pixels[x];
    words[at] = flattened_cell(at, words[at], values, basins, width, levels);
}

IMF_POINT_KERNEL(show_set_cells, (const uint32_t *, cells), (imf_dst_u8, dst))
{
    IMF_AT(dst, x, y, 0) = cells[framed_index(x, y, dst.width)] & CELL_SET ? 255 : 0;
}
