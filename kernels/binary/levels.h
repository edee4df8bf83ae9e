/* Gives a terrain's pixels their levels, for flood.h.
 *
 * ImageJ lowers the false peaks one by one, each to the level at which it meets a summit or a peak
 * already lowered. In any order, that leaves each pixel at the best pass between it and a summit,
 * which merging basins with no limit on the descent finds for all at once. */
#ifndef KERNELS_BINARY_LEVELS_H
#define KERNELS_BINARY_LEVELS_H

#include "basins.h"
#include "terrain.h"

/* Levels run from 1 to TOP_LEVEL. A pixel that is not to be flooded has level 0. */
enum { TOP_LEVEL = 254, SUMMIT_LEVEL = 255, LEVEL_BITS = 8 };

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

/* Returns the level of a pixel whose value has been lowered to `flattened`. */
IMF_FN int level_of_pixel(float value, float flattened, level_scale levels)
{
    const int steps = imf_trunc((flattened - levels.offset) * levels.scale + 0.5);
    return value == SUMMIT_HEIGHT ? (int)SUMMIT_LEVEL : 1 + imf_clamp(steps, 0, TOP_LEVEL - 1);
}

/* Returns the level of a pixel in basin `number`, after the basins have merged until each cluster
 * has a summit or is a whole object. An object with no summit is not flooded. */
IMF_FN int flattened_level(float value, uint32_t number, const basin *basins, level_scale levels)
{
    if (cluster_top(basins, number) != SUMMIT_HEIGHT)
        return 0;
    return level_of_pixel(value, imf_minf(value, basins[number].spill), levels);
}

#endif
