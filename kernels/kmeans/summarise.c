/* Reads each patch once, for what later passes need to know of it without reading it again: the
 * box around its points, and their sums. */
#include "patch.h"
#include "shortlist.h"

IMF_FN box bounds_of(const batch *b, patch p, point_space space, int axes)
{
    const int y = row_in_layer(p.y, space);
    box bounds = {{{0, 0, 0, position_of(p.x, 0), position_of(y, 0)}},
                  {{0, 0, 0, position_of(p.x, p.width - 1), position_of(y, p.height - 1)}}};
    FOR_AXES (axis, axes & AXES_RGB)
        warp_bounds(b->at[axis], &bounds.low.at[axis], &bounds.high.at[axis]);
    return bounds;
}

IMF_FN void summarise_patch(patch_summary *summary, imf_src_u8 image, imf_src_u8 mask, patch p,
                            point_space space, bool needs_sums)
{
    const bool all_count = is_whole(p) && !space.masked, skips_sums = all_count && !needs_sums;
    const int axes = space.metric.axes | (skips_sums ? 0 : AXES_POSITION);
    batch b;
    load_patch(&b, image, mask, p, space, axes, all_count);
    const box bounds = bounds_of(&b, p, space, axes);
    if (LANE == 0) {
        FOR_AXES (axis, AXES_RGB | AXES_POSITION) {
            summary->low[axis] = bounds.low.at[axis];
            summary->high[axis] = bounds.high.at[axis];
        }
        if (skips_sums)
            summary->sums[SLOT_COUNT] = BATCH;
    }
    if (skips_sums)
        return;

    const point middle = middle_of(bounds);
    WITH_CONSTANT_AXES(space.metric.axes, offer_center(&b, middle, 0, space.metric, true));
    const slot_sums sums = sum_members(&b, 0, middle, axes);
    if (LANE < GROUP_LANES) {
        FOR_SLOTS (slot)
            summary->sums[slot] = SLOT_OF(sums, slot);
    }
}

IMF_TUNED_KERNEL(KMEANS_SUMMARISE)
{
    for (int y = 0; y < divide_up(tile.y1 - tile.y0, PATCH_SIDE); y++) {
        for (int x = WARP_INDEX; x < divide_up(tile.x1 - tile.x0, PATCH_SIDE); x += BLOCK_WARPS) {
            const patch p =
                patch_at(tile.x0 + x * PATCH_SIDE, tile.y0 + y * PATCH_SIDE, space.area);
            summarise_patch(&summaries[p.index], image, mask, p, space, needs_sums);
        }
    }
}
