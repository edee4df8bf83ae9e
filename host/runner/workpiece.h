/* An image with all that a chain needs beside it: the selection, and the images that parameters
 * name. Each is read and uploaded once, however many pipelines use it. */
#ifndef RUNNER_WORKPIECE_H
#define RUNNER_WORKPIECE_H

#include "runner/pipeline.h"

typedef struct workpiece_options {
    const char *roi; /* as --roi takes it, or NULL */
    read_options read;
    bool keep_slices;          /* hold all of a stack in memory */
    const atomic_bool *cancel; /* or NULL */
} workpiece_options;

/* Must stay where it is while open. */
typedef struct workpiece {
    pipeline_request request; /* ready for pipeline_plan, at the sweep's first value */
    selection selection;
    named_images images;
} workpiece;

/* The source stays the caller's. Close the workpiece even after a failure. */
bool workpiece_open(workpiece *w, image_source *source, const chain *c, lane *l,
                    const workpiece_options *options, error *err);
void workpiece_close(workpiece *w);

#endif
