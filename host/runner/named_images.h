/* The files that a chain's image parameters name. */
#ifndef RUNNER_NAMED_IMAGES_H
#define RUNNER_NAMED_IMAGES_H

#include "runner/chain.h"
#include "runner/input.h"

typedef struct named_image {
    struct named_image *next;
    const char *path;
    input *input;
} named_image;

typedef struct named_images {
    named_image *first;
    arena memory;
} named_images;

/* Reads each file's header, once however often it is named. Close even after a failure. */
bool named_images_open(named_images *images, const chain *c, const read_options *options, lane *l,
                       error *err);
void named_images_close(named_images *images);

/* These give NULL if there is none. */
input *named_images_by_path(const named_images *images, const char *path);
input *named_images_by_shape(const named_images *images, const imf_image *shape);

#endif
