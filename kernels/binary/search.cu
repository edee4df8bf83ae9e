/* The searches on a GPU. The host runs the same functions from plugins/binary/summits.c. */
#include "search.h"

IMF_TUNED_KERNEL(SEARCH_SUMMITS)
{
    const search s = {rules, values, heights, basin_of, regions, marks};
    search_summit(s, &regions[searches[tile.x0]], queues);
}

IMF_TUNED_KERNEL(SEARCH_OBJECTS)
{
    const search s = {rules, values, heights, basin_of, regions, marks};
    const int start = starts[tile.x0], area = starts[tile.x0 + 1] - start;
    search_object(s, doubts[tile.x0], pixels + start, area, candidates + start, pixels + start);
}
