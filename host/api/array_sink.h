/* An output of a graph that becomes an array. If the filter's own planes will do as they lie, the
 * array takes them over. Otherwise each slice is copied into it. */
#ifndef API_ARRAY_SINK_H
#define API_ARRAY_SINK_H

#include "api/result_array.h"
#include "graph/frame_stream.h"

/* The caller sets the members before `frames`, and zeroes the rest. */
typedef struct array_sink {
    result_array *result;
    int32_t device;
    bool keeps_planes; /* the array lies as planes do, whatever the order of its axes */

    frame_sink frames;
    frame held;           /* the whole image, if it may be taken over */
    array_part allocated; /* otherwise where the slices go */
    int32_t slices_written, masks_written;
} array_sink;

frame_sink *array_sink_begin(array_sink *s);

/* Call after the graph has been closed. */
bool array_sink_finish(array_sink *s, queues *q, error *err);

/* Leaves the result to the caller. */
void array_sink_close(array_sink *s);

#endif
