/* A whole image held in host memory, which can stand in for a file at either end of a chain. */
#ifndef IMAGE_MEMORY_IMAGE_H
#define IMAGE_MEMORY_IMAGE_H

#include "image/stream.h"

typedef struct memory_image {
    image_source source; /* source.info describes it; closing the source frees the image */
    image_sink sink;     /* overwrites it; closing the sink does nothing */
    imf_buffer planes;   /* of every slice */
    int32_t slices_written;
} memory_image;

/* A black image. It shares the pointers in `info`. NULL when memory runs out. */
memory_image *memory_image_new(const image_info *info);

/* Reads all of a source, which must outlast any use of the image's units and metadata. */
memory_image *memory_image_read(image_source *source, error *err);

void memory_image_free(memory_image *image);

slice memory_image_slice(const memory_image *image, int32_t index);

#endif
