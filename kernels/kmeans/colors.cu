#include "colors.h"
#include "team.h"

IMF_TUNED_KERNEL(KMEANS_COUNT_COLORS)
{
    enum { ROWS = 8, NO_COLOR = -1 };
    const bool inside = TEAM_RANK < tile.x1 - tile.x0;
    const int x = tile.x0 + (inside ? TEAM_RANK : 0), rows = tile.y1 - tile.y0;
    int keys[ROWS];
    IMF_UNROLL
    for (int row = 0; row < ROWS; row++) {
        const int y = tile.y0 + min(row, rows - 1);
        const int key =
            color_key(IMF_AT(image, x, y, 0), IMF_AT(image, x, y, 1), IMF_AT(image, x, y, 2));
        const bool counts = inside && row < rows && (!masked || IMF_AT(mask, x, y, 0));
        keys[row] = counts ? key : NO_COLOR;
    }
    /* One lane adds each run of a colour, so that a flat image does not queue on one word. */
    IMF_UNROLL
    for (int row = 0; row < ROWS; row++) {
        const bool leads = __shfl_up_sync(~0u, keys[row], 1) != keys[row] || LANE == 0;
        const uint32_t later_leads = __ballot_sync(~0u, leads) >> LANE >> 1;
        if (leads && keys[row] != NO_COLOR)
            atomicAdd(&histogram[keys[row]], later_leads ? __ffs(later_leads) : WARP - LANE);
    }
}
