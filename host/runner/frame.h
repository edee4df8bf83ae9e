/* A slice on its way through a chain. Frames and their pixels belong to one thread. */
#ifndef RUNNER_FRAME_H
#define RUNNER_FRAME_H

#include "image/stream.h"
#include "runner/engine.h"

/* Planes in host memory, on the GPU, or both; shared, and never changed once filled. */
typedef struct pixels {
    int references;
    imf_buffer layout;
    block *copies[2]; /* by IMF_DEVICE_ kind */
} pixels;

/* Uninitialised planes on a queue's device. */
pixels *pixels_new(queue *q, imf_type type, int32_t width, int32_t height, int32_t depth,
                   error *err);
pixels *pixels_share(pixels *p); /* both take NULL */
void pixels_release(pixels *p);

/* Where they lie on a device that has them; no data if `p` is NULL. */
imf_buffer pixels_on(const pixels *p, int32_t device_kind);

/* Uploads or downloads them, unless they are there already or NULL. */
bool pixels_bring(pixels *p, lane *l, int32_t device_kind, error *err);

/* Gives back the host's copy of pixels that the GPU has too. A download can then use the same
 * block, which halves what must be faulted in and pinned. */
void pixels_leave_host(pixels *p);

typedef struct frame {
    pixels *colors, *alpha;
    display_range range; /* what a filter would read; known only if one will */
    slice_facts facts;   /* what a file would store */
    bool is_mask;        /* known to be one */
} frame;

frame frame_share(const frame *f);
void frame_release(frame *f); /* leaves it empty */

/* Downloads the frame if need be. */
bool frame_to_host(const frame *f, lane *l, slice *out, error *err);

#endif
