/* Finds, for every peak of a terrain at once, the highest ground that it can reach without
 * descending by more than a tolerance.
 *
 * A basin is the pixels whose steepest ascent ends at one peak. Basins are merged into clusters in
 * rounds, as in Boruvka's algorithm. A cluster's exit is its highest pass to any other. If that is
 * within the tolerance of the cluster's top, the two merge; otherwise the cluster is finished.
 *
 * Merging opens no false path: whatever can enter a cluster can also leave by its exit, which is no
 * lower than the way in. Each round at least halves the number of unfinished clusters.
 *
 * A pixel is steep if a neighbour is more than the tolerance above it. Any peak that can descend to
 * it has then found higher ground, so all steep pixels are put in one basin of infinite height and
 * need no more work. On a distance map that is most of them. */
#ifndef KERNELS_BINARY_BASINS_H
#define KERNELS_BINARY_BASINS_H

#include "common/extremes.h"

enum { STEEP_BASIN = 1 };

/* Flags for each item of a kernel over pixels. A pixel with any of them needs no more work. */
enum { PIXEL_STEEP = 1 << 0, PIXEL_HAS_NO_EXIT = 1 << 1, PIXEL_OUTSIDE = 1 << 2 };

/* Basins are numbered from 1. A cluster is named by its first basin, which holds its fields. */
typedef struct basin {
    uint32_t cluster; /* as of the start of the round */
    uint32_t parent;  /* in the union-find that makes the next round's clusters */
    float spill;      /* the lowest exit through which any cluster of this basin has merged */

    /* Of a cluster. */
    uint32_t top;  /* the ordered_key of its greatest height */
    uint64_t exit; /* the ordered_key of the pass, above the cluster beyond it; or 0 */
    uint32_t is_finished;
} basin;

IMF_FN float cluster_top(const basin *basins, uint32_t number)
{
    return ordered_value(basins[basins[number].cluster].top);
}

#endif
