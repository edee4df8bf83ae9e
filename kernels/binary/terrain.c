/* Lists the pixels of a terrain, in raster order and object by object; and finds their range. */
#include "terrain.h"

#include "common/extremes.h"
#include "common/runs.h"

/* Over the image's first row. */
IMF_KERNEL(list_first_row, (int, width), (int32_t *, pixels))
{
    pixels[x] = framed_index(x, 0, width);
}

IMF_POINT_KERNEL(mask_terrain, (const float *, heights), (imf_dst_u8, mask))
{
    IMF_AT(mask, x, y, 0) = imf_is_nan(heights[framed_index(x, y, mask.width)]) ? 0 : 255;
}

/* Over runs. */
IMF_KERNEL(sum_areas, (const pixel_run *, runs), (uint32_t *, areas))
{
    imf_atomic_add(&areas[runs[x].object], runs[x].x1 - runs[x].x0);
}

/* Over runs: gives each a place in its object's list. `next` begins as where those lists do. */
IMF_KERNEL(place_runs, (const pixel_run *, runs), (uint32_t *, next), (uint32_t *, places))
{
    places[x] = imf_atomic_add(&next[runs[x].object], runs[x].x1 - runs[x].x0);
}

/* Over lanes. */
IMF_KERNEL(list_pixels, (const pixel_run *, runs), (const uint32_t *, places), (int, width),
           (int32_t *, pixels))
{
    const pixel_run run = runs[y];
    int32_t *list = pixels + places[y];
    FOR_RUN_PIXELS (i, run, x)
        list[i] = framed_index(run.x0 + i, run.y, width);
}

/* Over the columns of `area`, by its strips of RANGE_ROWS. `keys` is as in common/extremes.h. */
IMF_KERNEL(find_height_range, (const float *, heights), (int, width), (imf_rect, area),
           (uint32_t *, keys))
{
    float low = IMF_INFINITY, high = -IMF_INFINITY;
    IMF_UNROLL
    for (int i = 0; i < RANGE_ROWS; i++) {
        const int row = imf_min(y * RANGE_ROWS + i, area.height - 1);
        const float height = heights[framed_index(area.x + x, area.y + row, width)];
        low = imf_minf(low, height);
        high = imf_maxf(high, height);
    }
    if (low > high)
        return;
    raise_to(&keys[0], ~ordered_key(low));
    raise_to(&keys[1], ordered_key(high));
}
