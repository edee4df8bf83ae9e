/* Reads an image's slices into frames, and the likely next ones in the background. An image of one
 * slice is read once and kept, upload included. */
#ifndef GRAPH_READER_H
#define GRAPH_READER_H

#include "graph/frame_stream.h"

/* Slices of a stack that were read together, into one frame. */
typedef struct slice_group {
    imf_slices slices;
    frame frame; /* empty if there is none */
} slice_group;

/* The caller sets `source`, `cpu` and `keeps_all`, and zeroes the rest. A reader must stay where it
 * is while open. */
typedef struct reader {
    image_source *source; /* which stays the caller's */
    queue cpu;
    bool keeps_all; /* a stack is kept too, as one slice is */

    bool feeds_gpu; /* in the present plan */
    slice_group kept, ahead;
    background reading_ahead;
    int32_t next_slice; /* after the last that was read */
    double wait_ms;     /* how long callers have waited */
} reader;

/* Gives the first of the wanted slices, and perhaps others. Up to `ahead` more are then read in the
 * background. The caller releases the frame. */
bool reader_read(reader *r, imf_slices wanted, int32_t ahead, queues *q, slice_group *out,
                 error *err);

/* The time on one core that decoding the image on a GPU would save; 0 if it is left to the host, or
 * has been read. */
double reader_gpu_gain(const reader *r);

/* Before reader_read: decodes the image on the GPU, if that gains and nothing stands in the way.
 * Returns false only if a kernel has failed. */
bool reader_try_gpu(reader *r, queues *q, error *err);

void reader_close(reader *r);

#endif
