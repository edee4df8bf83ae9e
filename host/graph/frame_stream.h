/* Ends of a graph that are in memory, on either device. They pass whole frames, where a file's
 * source and sink copy one slice at a time through the host. */
#ifndef GRAPH_FRAME_STREAM_H
#define GRAPH_FRAME_STREAM_H

#include "graph/frame.h"

/* Stands wherever an image_source may, and is known by having no `read`. */
typedef struct frame_source {
    image_source source;
    /* Gives the slices in one frame. With `for_gpu` they are about to be uploaded. */
    bool (*read)(struct frame_source *source, imf_slices slices, bool for_gpu, queues *q,
                 frame *out, error *err);
} frame_source;

static inline frame_source *frame_source_of(image_source *source)
{
    return source->read ? NULL : (frame_source *)source;
}

typedef struct frame_sink {
    /* Takes every slice in order, a frame each, on whichever device they are. */
    bool (*write)(struct frame_sink *sink, const frame *frames, int32_t count, queues *q,
                  error *err);
    /* After the last slice: each channel's display range, known if a file or a filter set it. */
    bool (*set_ranges)(struct frame_sink *sink, const display_range *ranges, error *err);
} frame_sink;

#endif
