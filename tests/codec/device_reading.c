#include "device_reading.h"

#include "codec/pixels/interleave.h"
#include "image/memory_image.h"
#include "image/planes.h"

#include <string.h>

static bool equals_host_reading(image_source *source, const slice *actual, error *err)
{
    memory_image *expected = memory_image_read(source, err);
    if (!expected)
        return fail_within(err, "the device read a file that the host refuses");
    const slice wanted = memory_image_slice(expected, 0);
    const imf_buffer *planes = &wanted.colors;
    bool is_equal = true;
    for (int z = 0; z < slice_plane_count(&wanted) && is_equal; z++)
        for (int32_t y = 0; y < planes->height && is_equal; y++)
            if (memcmp(slice_row(actual, z, y), slice_row(&wanted, z, y),
                       (size_t)planes_row_bytes(planes)) != 0)
                is_equal = fail(err, IMF_ERR_FILTER, "row %d of plane %d differs", y, z);
    memory_image_free(expected);
    return is_equal;
}

static slice slice_of(imf_buffer planes, const imf_image *shape)
{
    slice s = {.colors = planes};
    s.colors.depth = shape->colors;
    if (image_has_alpha(shape))
        s.alpha = imf_plane(planes, shape->colors);
    return s;
}

static device_reading compare_into(image_source *source, const codec_device *on, imf_buffer into,
                                   imf_buffer copy, error *err)
{
    queue *q = on->queue;
    const slice on_device = slice_of(into, &source->info.shape);
    const slice on_host = slice_of(copy, &source->info.shape);
    if (!q->device->ops->fill(q, &into, 0xa5, err))
        return READING_WRONG;
    const codec_outcome outcome = source->read_on_device(source, 0, &on_device, on, err);
    if (outcome != CODEC_DONE)
        return outcome == CODEC_DECLINED ? READING_DECLINED : READING_WRONG;
    if (!q->device->ops->copy(q, &copy, &into, COPY_TO_HOST, NULL, err))
        return READING_WRONG;
    return equals_host_reading(source, &on_host, err) ? READING_EQUAL : READING_WRONG;
}

device_reading compare_readings(image_source *source, const codec_device *on, error *err)
{
    if (!source->read_on_device)
        return READING_DECLINED;
    const imf_image *shape = &source->info.shape;
    imf_buffer into =
        planes_layout(shape->type, shape->width, shape->height, image_plane_count(shape));
    imf_buffer copy = into;
    block *on_device = queue_alloc(on->queue, planes_bytes(&into), err);
    block *on_host = pool_take(on->host_memory, planes_bytes(&copy), NULL, err);
    device_reading reading = READING_WRONG;
    if (on_device && on_host) {
        into.data = on_device->data;
        copy.data = on_host->data;
        reading = compare_into(source, on, into, copy, err);
    }
    pool_give(on_host);
    pool_give(on_device);
    return reading;
}
