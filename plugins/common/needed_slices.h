/* Goes through the slices that a whole_stack filter needs, as many at a time as the host gives:
 *
 *     for (needed_slices some = {0}; fetch_more(job, count, &some);) ... */
#ifndef PLUGINS_COMMON_NEEDED_SLICES_H
#define PLUGINS_COMMON_NEEDED_SLICES_H

#include "common/slice_groups.h"

#include <imgfilter/plugin.h>

typedef struct needed_slices {
    imf_buffer planes;
    slice_groups groups; /* one for each of the call's slices */
    int32_t first;       /* how many slices of each group came before */
} needed_slices;

/* Releases the slices at hand and fetches the next, of the `count` that each of the call's slices
 * needs. Returns false after the last, or on failure. */
static inline bool fetch_more(const imf_job *job, int32_t count, needed_slices *some)
{
    if (some->planes.data)
        imf_release(job, some->planes);
    some->first += some->groups.size;
    if (some->first == count)
        return false;
    const int32_t colors = job->in->colors;
    some->planes = imf_fetch_needed(job, some->first);
    some->groups = (slice_groups){some->planes.depth / colors / job->slices.count, colors};
    return some->planes.data != NULL;
}

#endif
