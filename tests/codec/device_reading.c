#include "device_reading.h"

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
    for (int z = 0; z < planes->depth && is_equal; z++)
        for (int32_t y = 0; y < planes->height && is_equal; y++)
            if (memcmp(slice_row(actual, z, y), slice_row(&wanted, z, y),
                       (size_t)planes_row_bytes(planes)) != 0)
                is_equal = fail(err, IMF_ERR_FILTER, "row %d of plane %d differs", y, z);
    memory_image_free(expected);
    return is_equal;
}

static device_reading compare_into(image_source *source, const codec_device *on, const slice *into,
                                   const slice *copy, error *err)
{
    queue *q = on->queue;
    if (!q->device->ops->fill(q, &into->colors, 0xa5, err))
        return READING_WRONG;
    const codec_outcome outcome = source->read_on_device(source, 0, into, on, err);
    if (outcome != CODEC_DONE)
        return outcome == CODEC_DECLINED ? READING_DECLINED : READING_WRONG;
    if (!q->device->ops->copy(q, &copy->colors, &into->colors, COPY_TO_HOST, NULL, err))
        return READING_WRONG;
    return equals_host_reading(source, copy, err) ? READING_EQUAL : READING_WRONG;
}

device_reading compare_readings(image_source *source, const codec_device *on, error *err)
{
    if (!source->read_on_device)
        return READING_DECLINED;
    const imf_image *shape = &source->info.shape;
    slice into = {.colors = planes_layout(shape->type, shape->width, shape->height, shape->colors)};
    slice copy = into;
    block *on_device = queue_alloc(on->queue, planes_bytes(&into.colors), err);
    block *on_host = pool_take(on->host_memory, planes_bytes(&copy.colors), NULL, err);
    device_reading reading = READING_WRONG;
    if (on_device && on_host) {
        into.colors.data = on_device->data;
        copy.colors.data = on_host->data;
        reading = compare_into(source, on, &into, &copy, err);
    }
    pool_give(on_host);
    pool_give(on_device);
    return reading;
}
