/* Slices on their way through a graph. */
#ifndef GRAPH_FRAME_H
#define GRAPH_FRAME_H

#include "graph/queues.h"
#include "image/stream.h"

/* Planes in host memory, on the GPU, or both. They are shared, and never change once filled. Any
 * thread may share or release them, but only one at a time may move them between devices. */
typedef struct pixels {
    atomic_int references;
    imf_buffer layout;
    block *copies[2]; /* by IMF_DEVICE_ kind */
    int host_readers; /* background writers, for which the host's copy must stay */
    int palette_size; /* as in slice_facts */
    uint8_t palette[256][3];
} pixels;

/* A reference to some consecutive planes of them. A zeroed view is empty. */
typedef struct view {
    pixels *pixels;
    int32_t first, count;
} view;

/* Uninitialised planes on a queue's device; empty on failure. */
view view_new(queue *q, imf_type type, int32_t width, int32_t height, int32_t depth, error *err);
/* Planes that take over a block, which is given back on failure. Empty if the block is NULL. */
view view_of_block(block *b, const imf_buffer *layout, int32_t device_kind, error *err);
view view_share(view v);
void view_release(view *v); /* leaves it empty */

static inline bool view_is_on(view v, int32_t device_kind)
{
    return !v.pixels || v.pixels->copies[device_kind];
}

/* Where the planes lie on a device that has them; no data if the view is empty. */
imf_buffer view_on(view v, int32_t device_kind);

/* Uploads or downloads all of the view's pixels, unless they are there already. */
bool view_bring(view v, queues *q, int32_t device_kind, error *err);

/* Gives back one device's copy of pixels that the other has too. After an upload, the download can
 * then use the same host block, which halves what must be faulted in and pinned. */
void view_drop_copy(view v, int32_t device_kind);

/* One slice; or several, one after another, until frame_part takes them apart. */
typedef struct frame {
    view colors, alpha;
    bool is_mask; /* known to be one */
} frame;

/* Room for `count` slices of an image, on a queue's device. */
bool frame_new(frame *out, queue *q, const imf_image *shape, int32_t count, error *err);

frame frame_share(const frame *f);
void frame_release(frame *f); /* leaves it empty */
void frames_release(frame *frames, int32_t count);

/* A new reference to `count` slices, from `first`, of a frame that holds `total`. */
frame frame_part(const frame *f, int32_t total, int32_t first, int32_t count);

bool frame_bring(const frame *f, queues *q, int32_t device_kind, error *err);

static inline slice frame_on(const frame *f, int32_t device_kind)
{
    return (slice){view_on(f->colors, device_kind), view_on(f->alpha, device_kind)};
}

/* How many of these frames, from the first, have their colours one after another in memory. */
int32_t frames_adjoining(const frame *frames, int32_t count);

/* Slices that lie at even distances among some planes. */
typedef struct spaced_view {
    view span; /* from the first slice to the last; not a reference of its own */
    int32_t slices;
    int32_t spacing; /* in slices; only gray ones can be further apart than 1 */
} spaced_view;

/* Of `count` frames that are `step` apart, the colours of as many as one buffer can show. */
spaced_view frames_evenly_spaced(const frame *frames, int32_t count, int32_t step);

/* Picks the slices' planes from those of the span. */
imf_buffer spaced_planes(spaced_view v, imf_buffer span);

#endif
