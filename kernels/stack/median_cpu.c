#include "median.h"

IMF_TUNED_KERNEL(MEDIAN_OF_SLICES)
{
    const int count = groups.size, first = first_plane_for(groups, tile.z);
    int32_t *keys = memset(tile.scratch, 0, sizeof *keys * MEDIAN_LANES * count);
    for (int y = tile.y0; y < tile.y1; y++) {
        for (int x = tile.x0, lanes = 0; x < tile.x1; x += lanes) {
            lanes = imf_min(tile.x1 - x, MEDIAN_LANES);
            for (int slice = 0; slice < count; slice++) {
                int32_t *row = keys + (int64_t)slice * MEDIAN_LANES;
                IMF_INDEPENDENT
                for (int lane = 0; lane < lanes; lane++)
                    row[lane] = median_key(slices, x + lane, y, first + slice * groups.colors);
            }
            const pixel_columns columns = {slices, x, y, tile.z, first, groups.colors, count, keys};
            put_medians(columns, dst, lanes, zero);
        }
    }
}
