#include "runner/named_images.h"

#include <string.h>

input *named_images_by_path(const named_images *images, const char *path)
{
    for (const named_image *image = images->first; image; image = image->next)
        if (strcmp(image->path, path) == 0)
            return image->input;
    return NULL;
}

input *named_images_by_shape(const named_images *images, const imf_image *shape)
{
    for (const named_image *image = images->first; image; image = image->next)
        if (&input_source(image->input)->info.shape == shape)
            return image->input;
    return NULL;
}

static bool add_image(named_images *images, const char *path, const read_options *options, lane *l,
                      error *err)
{
    named_image *image = arena_alloc(&images->memory, 1, sizeof *image);
    if (!image)
        return fail_memory(err);
    *image = (named_image){images->first, path, input_open_file(path, options, l, err)};
    if (image->input)
        images->first = image;
    return image->input != NULL;
}

bool named_images_open(named_images *images, const chain *c, const read_options *options, lane *l,
                       error *err)
{
    *images = (named_images){0};
    named_file file;
    for (int n = 0; (file = chain_named_file(c, n)).path; n++)
        if (file.is_image && !named_images_by_path(images, file.path) &&
            !add_image(images, file.path, options, l, err))
            return false;
    return true;
}

void named_images_close(named_images *images)
{
    for (const named_image *image = images->first; image; image = image->next)
        input_close(image->input);
    arena_free(&images->memory);
    images->first = NULL;
}
