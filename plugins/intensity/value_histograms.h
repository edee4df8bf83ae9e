/* A histogram with a bin for each value, for each slice of a call on an integer image. */
#ifndef PLUGINS_INTENSITY_VALUE_HISTOGRAMS_H
#define PLUGINS_INTENSITY_VALUE_HISTOGRAMS_H

#include "../common/distribution.h"
#include "../common/statistics.h"

/* The histograms of the slices from `first` on, end to end in host memory. */
typedef struct value_histograms {
    int32_t first, count;
    bin_counts of_first;
    int least; /* the value of each one's first bin */

    int32_t most_at_once; /* set by the caller, or 0 */
    imf_buffer on_device;
    uint32_t *on_host;
} value_histograms;

/* Whether the image's slices are so small that counting many in one call pays. */
bool counts_slices_together(const imf_image *image);

/* Makes a list of one, from a count for each value of `type`. */
value_histograms one_histogram(const uint64_t *counts, imf_type type);

/* Moves a list that began as zeros on to the next planes of `gray`, which has one for each slice of
 * job->src. Returns false after the last, or on failure. */
bool count_more_slices(const imf_job *job, region gray, value_histograms *list);

static inline bin_counts histogram_at(const value_histograms *list, int64_t index)
{
    bin_counts h = list->of_first;
    h.counts = (const char *)h.counts + index * h.bins * imf_type_size(h.type);
    return h;
}

#endif
