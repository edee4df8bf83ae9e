#include "image/memory_image.h"

#include "image/planes.h"

#include <stdlib.h>
#include <string.h>

slice memory_image_slice(const memory_image *image, int32_t index)
{
    const imf_image *shape = &image->source.info.shape;
    return slice_of_planes(imf_plane(image->planes, index * image_plane_count(shape)), shape);
}

static void copy_slice(const slice *to, const slice *from)
{
    planes_copy(&to->colors, &from->colors);
    if (to->alpha.data)
        planes_copy(&to->alpha, &from->alpha);
}

static bool read_slice(image_source *source, int32_t index, const slice *into, error *err)
{
    (void)err;
    const slice stored = memory_image_slice((memory_image *)source, index);
    copy_slice(into, &stored);
    return true;
}

static void close_source(image_source *source)
{
    memory_image_free((memory_image *)source);
}

static memory_image *image_of(image_sink *sink)
{
    return (memory_image *)((char *)sink - offsetof(memory_image, sink));
}

static bool write_slice(image_sink *sink, const slice *from, const slice_facts *facts, error *err)
{
    (void)err;
    memory_image *image = image_of(sink);
    if (image->slices_written == 0)
        image->source.info.range = facts->range;
    const slice stored = memory_image_slice(image, image->slices_written++);
    copy_slice(&stored, from);
    return true;
}

static bool finish_sink(image_sink *sink, error *err)
{
    (void)err;
    image_of(sink)->slices_written = 0;
    return true;
}

static void close_sink(image_sink *sink)
{
    (void)sink;
}

memory_image *memory_image_new(const image_info *info)
{
    const imf_image *shape = &info->shape;
    const int64_t depth = (int64_t)imf_slice_count(shape) * image_plane_count(shape);
    memory_image *image = depth <= INT32_MAX ? malloc(sizeof *image) : NULL;
    if (!image)
        return NULL;

    *image = (memory_image){
        .source = {.info = *info, .name = "image", .read = read_slice, .close = close_source},
        .sink = {.stores_range = true,
                 .write = write_slice,
                 .finish = finish_sink,
                 .close = close_sink},
        .planes = planes_layout(shape->type, shape->width, shape->height, (int32_t)depth),
    };
    const size_t bytes = planes_bytes(&image->planes);
    if (bytes == SIZE_MAX || posix_memalign(&image->planes.data, IMF_ROW_ALIGNMENT, bytes) != 0) {
        free(image);
        return NULL;
    }
    memset(image->planes.data, 0, bytes);
    return image;
}

memory_image *memory_image_read(image_source *source, error *err)
{
    memory_image *image = memory_image_new(&source->info);
    if (!image) {
        error_set(err, IMF_ERR_MEMORY, "%s: out of memory", source->name);
        return NULL;
    }
    image->source.name = source->name;
    for (int32_t i = 0; i < imf_slice_count(&source->info.shape); i++) {
        const slice into = memory_image_slice(image, i);
        if (!source->read(source, i, &into, err)) {
            memory_image_free(image);
            return NULL;
        }
    }
    return image;
}

void memory_image_free(memory_image *image)
{
    if (image)
        free(image->planes.data);
    free(image);
}
