/* Gives a terrain's pixels their levels, as the cells of flood.h.
 *
 * ImageJ lowers the false peaks one by one, each to the level at which it meets a summit or a peak
 * already lowered. In any order, that leaves each pixel at the best pass between it and a summit,
 * which merging basins with no limit on the descent finds for all at once. */
#ifndef KERNELS_BINARY_LEVELS_H
#define KERNELS_BINARY_LEVELS_H

#include "basins.h"
#include "flood.h"

/* A value lies (value - offset) * scale levels above the lowest. */
typedef struct level_scale {
    double offset, scale;
} level_scale;

/* Spreads the levels from `low` to `high`, but puts at most `most_per_unit` of them in a unit. */
IMF_FN level_scale levels_between(double low, double high, double most_per_unit)
{
    const double span = high - low, steps = TOP_LEVEL - 1;
    const level_scale levels = {low - span * (1 / steps / 2 - 1e-6),
                                fmin(steps / span, most_per_unit)};
    return levels;
}

/* Returns the cell of a pixel whose value has been lowered to `flattened`. */
IMF_FN uint32_t cell_of_pixel(int at, float flattened, const float *values, int width,
                              level_scale levels)
{
    const int steps = imf_trunc((flattened - levels.offset) * levels.scale + 0.5);
    bool is_rim = false;
    IMF_UNROLL
    for (int direction = 0; direction < 8; direction++)
        is_rim |= imf_is_nan(values[neighbor_of(at, direction, width)]);
    if (values[at] == SUMMIT_HEIGHT)
        return CELL_SUMMIT;
    return (1 + imf_clamp(steps, 0, TOP_LEVEL - 1)) | (is_rim ? CELL_RIM : 0);
}

/* Returns the cell of a pixel in basin `number`, after the basins have merged until each cluster
 * has a summit or is a whole object. An object with no summit gets no cells. */
IMF_FN uint32_t flattened_cell(int at, uint32_t number, const float *values, const basin *basins,
                               int width, level_scale levels)
{
    if (cluster_top(basins, number) != SUMMIT_HEIGHT)
        return 0;
    return cell_of_pixel(at, imf_minf(values[at], basins[number].spill), values, width, levels);
}

#endif
