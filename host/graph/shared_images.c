#include "graph/shared_images.h"

#include "image/memory_image.h"

#include <stdlib.h>
#include <string.h>

static const double LARGEST_STACK_BYTES = 256 << 20;

typedef struct shared_image {
    struct shared_image *next;
    read_options options;
    image_source *file;   /* which owns the image's units and metadata */
    memory_image *pixels; /* NULL if they are too many */
    char path[];
} shared_image;

static void free_image(shared_image *image)
{
    memory_image_free(image->pixels);
    if (image->file)
        image->file->close(image->file);
    free(image);
}

static bool load(shared_image *image, error *err)
{
    image->file = codec_open(image->path, &image->options, NULL, err);
    if (!image->file)
        return false;
    const imf_image *shape = &image->file->info.shape;
    const int32_t slices = imf_slice_count(shape);
    if (slices > 1 && image_slice_bytes(shape) * slices > LARGEST_STACK_BYTES)
        return true;
    image->pixels = memory_image_read(image->file, err);
    return image->pixels != NULL;
}

static shared_image *find_or_load(shared_images *images, const char *path,
                                  const read_options *options, error *err)
{
    for (shared_image *image = images->first; image; image = image->next)
        if (strcmp(image->path, path) == 0 && image->options.series == options->series &&
            image->options.palette == options->palette)
            return image;

    const size_t path_size = strlen(path) + 1;
    shared_image *image = malloc(sizeof *image + path_size);
    if (!image) {
        (void)fail_memory(err);
        return NULL;
    }
    *image = (shared_image){.next = images->first, .options = *options};
    memcpy(image->path, path, path_size);
    if (!load(image, err)) {
        free_image(image);
        return NULL;
    }
    images->first = image;
    return image;
}

bool shared_images_get(shared_images *images, const char *path, const read_options *options,
                       image_source **out, error *err)
{
    pthread_mutex_lock(&images->lock);
    const shared_image *image = find_or_load(images, path, options, err);
    pthread_mutex_unlock(&images->lock);
    *out = image && image->pixels ? &image->pixels->source : NULL;
    return image != NULL;
}
