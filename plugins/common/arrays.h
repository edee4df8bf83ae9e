/* Small helpers around the host's functions: arrays on the job's device, and extents to launch
 * over. */
#ifndef PLUGINS_COMMON_ARRAYS_H
#define PLUGINS_COMMON_ARRAYS_H

#include <imgfilter/plugin.h>

/* Returns the failure that has stuck to a job in run(), or IMF_OK. Any call to the host returns
 * that, and an empty loop costs nothing. */
static inline imf_status job_status(const imf_job *job)
{
    return imf_parallel(job, 0, NULL, NULL);
}

static inline imf_extent over_items(int32_t count)
{
    return imf_over_size(count, 1, 1);
}

static inline imf_rect whole_image(const imf_job *job)
{
    return (imf_rect){0, 0, job->in->width, job->in->height};
}

static inline imf_buffer planes_from(imf_buffer planes, int32_t first, int32_t count)
{
    planes = imf_plane(planes, first);
    planes.depth = count;
    return planes;
}

/* Views the planes first, first + n, and so on. */
static inline imf_buffer every_nth_plane(imf_buffer planes, int32_t first, int32_t n)
{
    planes = planes_from(planes, first, planes.depth / n);
    planes.stride *= n;
    return planes;
}

/* Views one plane as `count` that are alike, for reading. More planes are left as they are. */
static inline imf_buffer repeated_plane(imf_buffer plane, int32_t count)
{
    if (plane.depth == 1) {
        plane.stride = 0;
        plane.depth = count;
    }
    return plane;
}

/* Views planes as bytes, for a kernel that takes planes of several types in one launch. */
static inline imf_buffer as_bytes(imf_buffer planes)
{
    const int64_t width = (int64_t)planes.width * imf_type_size(planes.type);
    planes.width = width < INT32_MAX ? (int32_t)width : INT32_MAX;
    planes.type = IMF_U8;
    return planes;
}

static inline imf_buffer alloc_zeroed(const imf_job *job, imf_type type, int64_t count)
{
    const imf_buffer array = imf_alloc_array(job, type, count);
    imf_fill(job, array, 0);
    return array;
}

/* Allocates `count` uninitialised structs of the type `record`. */
#define alloc_records(job, record, count)                                                          \
    imf_alloc_array(job, IMF_BYTES, (int64_t)sizeof(record) * (count))

#define alloc_zeroed_records(job, record, count)                                                   \
    alloc_zeroed(job, IMF_BYTES, (int64_t)sizeof(record) * (count))

/* Copies `count` structs from host memory into a new array. */
#define upload_records(job, records, count)                                                        \
    upload_bytes(job, records, (int64_t)sizeof *(records) * (count))

static inline imf_buffer upload_bytes(const imf_job *job, const void *from, int64_t bytes)
{
    const imf_buffer array = imf_alloc_array(job, IMF_BYTES, bytes);
    /* An array of 2 GB or more is rounded up to whole rows, and `from` ends within the last. */
    const int32_t rows = array.width ? (int32_t)(bytes / array.width) : 0;
    const int64_t done = (int64_t)rows * array.width;
    imf_write(job, imf_crop(array, (imf_rect){0, 0, array.width, rows}), from);
    if (done < bytes)
        imf_write(job, imf_crop(array, (imf_rect){0, rows, (int32_t)(bytes - done), 1}),
                  (const char *)from + done);
    return array;
}

/* Returns `mask`, or a dummy if it has no data. A launch needs a buffer for every parameter, even
 * for one that the kernel will not read. */
static inline imf_buffer mask_or_dummy(const imf_job *job, imf_buffer mask)
{
    return mask.data ? mask : imf_alloc_array(job, IMF_U8, 1);
}

/* Returns the planes of `image` that match job->src. `image` is job->in or an image parameter. */
static inline imf_buffer fetch_matching(const imf_job *job, const imf_image *image)
{
    imf_buffer planes = job->src;
    if (image != job->in)
        imf_fetch(job, image, job->slice, &planes, NULL);
    return planes;
}

/* Returns the selection as a mask of the input's size, which is not zero inside it. */
static inline imf_buffer selection_as_mask(const imf_job *job)
{
    if (job->selection_mask.data)
        return job->selection_mask;
    const imf_buffer mask = imf_alloc(job, IMF_U8, job->in->width, job->in->height, 1);
    if (job->has_selection)
        imf_fill(job, mask, 0);
    imf_fill(job, imf_crop(mask, job->selection), UINT8_MAX);
    return mask;
}

/* Returns a buffer's elements in host memory: the buffer itself on the CPU, else a copy with no
 * padding. Returns NULL on failure. */
static inline void *host_view(const imf_job *job, imf_buffer buffer)
{
    if (job->device == IMF_DEVICE_CPU)
        return buffer.data;
    const uint64_t elements = (uint64_t)buffer.width * buffer.height * buffer.depth;
    void *copy = imf_memory(job, elements * imf_type_size(buffer.type));
    if (!copy || imf_read(job, buffer, copy) != IMF_OK)
        return NULL;
    return copy;
}

#endif
