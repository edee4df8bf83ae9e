/* The flood on a GPU. The host runs the same function from plugins/binary/flood.c. */
#include "flood.h"

IMF_FN flood_object object_at(int index, uint32_t *cells, int width, const uint32_t *starts,
                              const int32_t *pixels, int32_t *sorted, int32_t *queues)
{
    const int start = starts[index], area = starts[index + 1] - start;
    return {cells, width, area, pixels + start, sorted + start, queues + start, false};
}

IMF_TUNED_KERNEL(FLOOD_SMALL_OBJECTS)
{
    __shared__ flood_counters shared;
    const flood_object object = object_at(tile.x0, cells, width, starts, pixels, sorted, queues);
    if (object.area <= SMALL_OBJECT_AREA && !flood(object, &shared, most_passes))
        *gave_up = 1;
}

IMF_TUNED_KERNEL(FLOOD_LARGE_OBJECTS)
{
    __shared__ flood_counters shared;
    const flood_object object = object_at(tile.x0, cells, width, starts, pixels, sorted, queues);
    if (object.area > SMALL_OBJECT_AREA && !flood(object, &shared, most_passes))
        *gave_up = 1;
}
