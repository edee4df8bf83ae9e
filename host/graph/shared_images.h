/* Second images that many runs name alike, read once and held until the process ends.
 * Any thread may use it. */
#ifndef GRAPH_SHARED_IMAGES_H
#define GRAPH_SHARED_IMAGES_H

#include "codec/codec.h"

#include <pthread.h>

typedef struct shared_images {
    pthread_mutex_t lock;
    struct shared_image *first;
} shared_images;

#define SHARED_IMAGES_INIT                                                                         \
    {                                                                                              \
        .lock = PTHREAD_MUTEX_INITIALIZER                                                          \
    }

/* Sets `*out` to a source that several threads may read at once, and that nobody closes. For a
 * stack too large to hold it is NULL, and the caller opens the file itself. */
bool shared_images_get(shared_images *images, const char *path, const read_options *options,
                       image_source **out, error *err);

#endif
