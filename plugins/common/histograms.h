/* The histogram that ImageJ's statistics give, of one region or of every slice of a stack. */
#ifndef PLUGINS_COMMON_HISTOGRAMS_H
#define PLUGINS_COMMON_HISTOGRAMS_H

#include "statistics.h"

/* An integer image has a bin for each value. A float image has FLOAT_BINS bins from `low` to
 * `high`, its least and greatest finite samples. Colour is counted by its brightness. */
typedef struct sample_histogram {
    imf_type type;
    uint64_t *counts; /* NULL after a failure */
    double low, high;
} sample_histogram;

enum { FLOAT_BINS = 256 };

int bin_count(const sample_histogram *h);
binning binning_of(const sample_histogram *h);

/* Returns a region's histogram, whose counts are in the job's memory. */
sample_histogram region_histogram(const imf_job *job, region pixels);

/* A filter that needs one histogram of its selection in all slices keeps `h` in its state, and
 * calls these from setup() and from scan(). The scan uses the first slot of imf_alloc_lasting.
 * The plan gains IMF_PLAN_JOINS_SLICES, so run() too must take many slices at once. */
imf_status plan_stack_histogram(const imf_job *job, imf_plan *plan, sample_histogram *h);
imf_status scan_stack_histogram(const imf_job *job, sample_histogram *h);

/* Whether this call of scan() completes the histogram. */
bool ends_stack_histogram(const imf_job *job);

#endif
