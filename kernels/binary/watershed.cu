/* A warp splits each object. The CPU runs the same two calls from plugins/binary/watershed.c. */
#include "flood.h"
#include "peaks.h"

IMF_TUNED_KERNEL(SPLIT_OBJECTS)
{
    __shared__ uint32_t level_ends[FLOOD_LEVELS];
    const int start = starts[tile.x0], area = starts[tile.x0 + 1] - start;
    const watershed_object object = {heights, cells,          stride,       order_scale,
                                     area,    pixels + start, spare + start};
    if (judge_peaks(object))
        flood(object, level_ends);
}
