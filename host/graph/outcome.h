/* Where a step ran, and what its filter noted. */
#ifndef GRAPH_OUTCOME_H
#define GRAPH_OUTCOME_H

#include "device/ladder.h"
#include "plugin/job.h"

typedef struct slice_notes {
    int count;
    job_note notes[];
} slice_notes;

/* What became of a step. */
typedef struct step_outcome {
    const char *device;   /* where it last ran; NULL if it never did */
    const ladder *ladder; /* if it asked for a GPU and there was one */
    module_label module;
    const char *why_cpu; /* if it ran there although a GPU was allowed */
    slice_notes **notes; /* for each slice, NULL where there are none; or NULL */
    int32_t slices;
} step_outcome;

#endif
