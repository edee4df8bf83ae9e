/* How ImageJ's EDM class finds and floods the summits of a distance map, whose greatest distance is
 * `farthest`. */
#ifndef KERNELS_BINARY_DISTANCE_RULES_H
#define KERNELS_BINARY_DISTANCE_RULES_H

#include "distance.h"
#include "levels.h"
#include "summits.h"

IMF_FN summit_rules rules_for_distances(int width, int height, float farthest, bool wants_points)
{
    const imf_rect whole = {0, 0, width, height};
    summit_rules rules;
    memset(&rules, 0, sizeof rules);
    rules.width = width;
    rules.height = height;
    rules.candidate_area = whole;
    rules.tolerance = 0.5f;
    rules.rise = 1.1f * (ROOT_TWO / 2);
    rules.key_scale = (float)((double)SORT_KEY_RANGE / farthest);
    rules.wants_points = wants_points;
    return rules;
}

/* There is a level for each pixel of distance, if there are enough. */
IMF_FN level_scale levels_for_distances(float farthest)
{
    return levels_between(1, farthest, 1);
}

#endif
