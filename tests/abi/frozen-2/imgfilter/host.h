/* What a filter can ask of the host. Include plugin.h, not this.
 *
 * The first failure sticks: later calls in the same job do nothing and return it, and the job
 * fails whatever the filter returns. So a filter need test only the calls whose results it reads.
 * validate() and setup() may call only imf_fail and imf_memory, and validate() imf_set_columns. */
#ifndef IMGFILTER_HOST_H
#define IMGFILTER_HOST_H

#include "plugin.h"

#include <stdarg.h>
#include <stdio.h>

/* The items a launch covers. A height or depth of 0 is refused, like a width of 0. */
typedef struct imf_extent {
    uint32_t struct_size;
    imf_rect area;
    int32_t depth;
    int64_t shared_bytes;  /* for each block on a GPU, beyond its __shared__ arrays */
    int64_t scratch_bytes; /* for each tile on the CPU */
    /* For a plain kernel only. All zero: a block of 256 threads, and a grid covering the area. */
    uint32_t block[3], grid[3];
} imf_extent;

/* Called for each index of a parallel loop. `thread` is below job->threads, and no two calls
 * with the same one overlap. */
typedef void imf_task_fn(void *context, int64_t index, int32_t thread);

/* The samples that are shown as black and as white. This struct never grows. */
typedef struct imf_range {
    double low, high;
} imf_range;

/* Called through the functions below, which describe each member. */
typedef struct imf_host {
    uint32_t struct_size;
    imf_status (*fail)(const imf_job *, imf_status, const char *message);
    void *(*memory)(const imf_job *, uint64_t bytes);
    imf_status (*alloc)(const imf_job *, imf_buffer *);
    void (*release)(const imf_job *, const imf_buffer *);
    imf_status (*write)(const imf_job *, const imf_buffer *, const void *from);
    imf_status (*read)(const imf_job *, const imf_buffer *, void *to);
    imf_status (*copy)(const imf_job *, const imf_buffer *to, const imf_buffer *from);
    imf_status (*fill)(const imf_job *, const imf_buffer *, uint8_t byte);
    imf_status (*launch)(const imf_job *, const char *kernel, const imf_extent *, const imf_arg *,
                         int32_t count);
    imf_status (*parallel)(const imf_job *, int64_t count, imf_task_fn *, void *context);
    int32_t (*cancelled)(const imf_job *);
    imf_status (*fetch)(const imf_job *, const imf_image *, int32_t slice, imf_buffer *colors,
                        imf_buffer *alpha);
    imf_status (*add_rows)(const imf_job *, const imf_cell *, int64_t rows);
    imf_status (*note)(const imf_job *, const char *key, double value);
    imf_status (*set_range)(const imf_job *, double low, double high);
    imf_status (*set_palette)(const imf_job *, const uint8_t *rgb, int32_t count);
    /* Since ABI 2. */
    imf_status (*alloc_lasting)(const imf_job *, int32_t slot, imf_buffer *);
    imf_status (*set_columns)(const imf_job *, const imf_column *, int32_t count);
    imf_status (*begin_plane)(const imf_job *, int32_t z);
    imf_status (*opening_range)(const imf_job *, const imf_image *, int32_t channel, imf_range *);
    imf_status (*fetch_needed)(const imf_job *, int32_t from, imf_buffer *colors);
} imf_host;

/* Records why the job failed, and returns `status`. The host adds the filter's and file's names. */
__attribute__((format(printf, 3, 4))) static inline imf_status
imf_fail(const imf_job *job, imf_status status, const char *format, ...)
{
    char message[512];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    job->host->fail(job, status, message);
    return status;
}

/* Uninitialised host memory, 64-byte aligned; NULL on failure. The host frees it: when the image
 * is done if setup() asked, and otherwise when the call returns. */
static inline void *imf_memory(const imf_job *job, uint64_t bytes)
{
    return job->host->memory(job, bytes);
}

/* Buffers */

/* Uninitialised planes on the job's device, kept until run() returns. NULL data on failure. */
static inline imf_buffer imf_alloc(const imf_job *job, imf_type type, int32_t width, int32_t height,
                                   int32_t depth)
{
    imf_buffer buffer = {NULL, 0, 0, width, height, depth, type};
    job->host->alloc(job, &buffer);
    return buffer;
}

/* The same, for `count` elements end to end. Past 2^31 - 1 they are rounded up to whole rows. */
static inline imf_buffer imf_alloc_array(const imf_job *job, imf_type type, int64_t count)
{
    const int64_t row = 1 << 20;
    return count <= INT32_MAX
               ? imf_alloc(job, type, (int32_t)count, 1, 1)
               : imf_alloc(job, type, (int32_t)row, (int32_t)((count - 1) / row + 1), 1);
}

enum { IMF_LASTING_SLOTS = 8 };

/* Planes that last from one scan() or run() to the next, until the image is done. The first call
 * for a slot makes them, zeroed. Later calls must ask for the same size, and get the same contents
 * on the job's device, even if that has changed. NULL data on failure. Since ABI 2. */
static inline imf_buffer imf_alloc_lasting(const imf_job *job, int32_t slot, imf_type type,
                                           int32_t width, int32_t height, int32_t depth)
{
    imf_buffer buffer = {NULL, 0, 0, width, height, depth, type};
    job->host->alloc_lasting(job, slot, &buffer);
    return buffer;
}

/* Gives back, before run() ends, what imf_alloc or a fetch gave. Kernels already launched may still
 * use it. */
static inline void imf_release(const imf_job *job, imf_buffer buffer)
{
    job->host->release(job, &buffer);
}

/* Views of part of a buffer. The host refuses one that reaches outside. */
static inline imf_buffer imf_plane(imf_buffer buffer, int32_t z)
{
    if (buffer.data)
        buffer.data = (char *)buffer.data + z * buffer.stride;
    buffer.depth = 1;
    return buffer;
}

static inline imf_buffer imf_crop(imf_buffer buffer, imf_rect area)
{
    if (buffer.data)
        buffer.data = (char *)buffer.data + area.y * buffer.pitch +
                      (int64_t)area.x * imf_type_size(buffer.type);
    buffer.width = area.width;
    buffer.height = area.height;
    return buffer;
}

/* Copy between a buffer and host memory that holds its elements with no padding. imf_read waits
 * for the kernels launched so far; after imf_write, `from` may be reused at once. */
static inline imf_status imf_write(const imf_job *job, imf_buffer to, const void *from)
{
    return job->host->write(job, &to, from);
}

static inline imf_status imf_read(const imf_job *job, imf_buffer from, void *to)
{
    return job->host->read(job, &from, to);
}

/* A new array holding `count` elements from host memory. */
static inline imf_buffer imf_upload(const imf_job *job, imf_type type, const void *from,
                                    int32_t count)
{
    const imf_buffer buffer = imf_alloc_array(job, type, count);
    imf_write(job, buffer, from);
    return buffer;
}

/* Between buffers of one type and size that do not overlap. */
static inline imf_status imf_copy(const imf_job *job, imf_buffer to, imf_buffer from)
{
    return job->host->copy(job, &to, &from);
}

static inline imf_status imf_fill(const imf_job *job, imf_buffer buffer, uint8_t byte)
{
    return job->host->fill(job, &buffer, byte);
}

/* Other images */

static inline int32_t imf_slice_count(const imf_image *image)
{
    return image->channels * image->depth * image->frames;
}

/* Where a slice lies in its image, from 0. Since ABI 2. This struct never grows. */
typedef struct imf_position {
    int32_t channel, z, frame;
} imf_position;

static inline imf_position imf_position_of(const imf_image *image, int32_t slice)
{
    const int32_t in_channel = slice / image->channels;
    const imf_position at = {slice % image->channels, in_channel % image->depth,
                             in_channel / image->depth};
    return at;
}

static inline int32_t imf_slice_at(const imf_image *image, imf_position at)
{
    return at.channel + image->channels * (at.z + image->depth * at.frame);
}

/* Brings a slice of job->in, job->chain_input or an image parameter to the job's device, as
 * read-only pitched planes of the image's own type. An image of one slice gives that one for
 * any `slice`, so job->slice finds the partner of the slice at hand. `alpha` may be NULL.
 * In a filter on volumes, or with IMF_PLAN_JOINS_SLICES, an image parameter gives the planes that
 * match those of src. */
static inline imf_status imf_fetch(const imf_job *job, const imf_image *image, int32_t slice,
                                   imf_buffer *colors, imf_buffer *alpha)
{
    return job->host->fetch(job, image, slice, colors, alpha);
}

/* For a whole_stack filter with needs(): brings several slices of job->in as one buffer, which has
 * their planes in turn, so that one launch can take them. They are those that needs() names for
 * job->slice, but for the first `from`: at least one, and as many as suits the host. In a call that
 * makes several slices, `from` must be 0, and they are all that each needs. NULL data on failure.
 * Since ABI 2. */
static inline imf_buffer imf_fetch_needed(const imf_job *job, int32_t from)
{
    imf_buffer colors = {NULL, 0, 0, 0, 0, 0, 0};
    job->host->fetch_needed(job, from, &colors);
    return colors;
}

/* The opening range of a channel of job->in or an image parameter, with IMF_RANGE_OPENING; plugin.h
 * says how it differs from the display range. Since ABI 2. */
static inline imf_range imf_opening_range(const imf_job *job, const imf_image *image,
                                          int32_t channel)
{
    imf_range range = {0, 0};
    job->host->opening_range(job, image, channel, &range);
    return range;
}

/* Kernels */

static inline imf_extent imf_over_rect(imf_rect area, int32_t depth)
{
    const imf_extent extent = {sizeof(imf_extent), area, depth, 0, 0, {0, 0, 0}, {0, 0, 0}};
    return extent;
}

static inline imf_extent imf_over_size(int32_t width, int32_t height, int32_t depth)
{
    const imf_rect area = {0, 0, width, height};
    return imf_over_rect(area, depth);
}

static inline imf_extent imf_over(imf_buffer buffer)
{
    return imf_over_size(buffer.width, buffer.height, buffer.depth);
}

static inline imf_status imf_launch_args(const imf_job *job, const char *kernel, imf_extent extent,
                                         const imf_arg *args, int32_t count)
{
    return job->host->launch(job, kernel, &extent, args, count);
}

/* Runs a kernel over an extent, after those launched before it:
 *
 *     imf_launch(job, "scale", imf_over(job->dst), job->src, job->dst, 1.5f);
 *
 * An imf_buffer fills a parameter that is planes or a pointer. Other arguments are not converted:
 * one of the wrong kind or size is refused, with the kernel's declaration. */
#define imf_launch(job, kernel, extent, ...)                                                       \
    imf_launch_args(job, kernel, extent, IMF_ARGS_(__VA_ARGS__), IMF_COUNT_(__VA_ARGS__))

/* Work on the host */

/* Calls `task` for 0 to count - 1 on the host's threads, and waits. */
static inline imf_status imf_parallel(const imf_job *job, int64_t count, imf_task_fn *task,
                                      void *context)
{
    return job->host->parallel(job, count, task, context);
}

/* For long loops on the host: once it is true, return IMF_ERR_CANCELLED. */
static inline bool imf_cancelled(const imf_job *job)
{
    return job->host->cancelled(job) != 0;
}

/* Results beside the pixels. The host copies what it is given. */

/* From validate() only: the table has these columns in place of all that the filter declares.
 * Their texts must last as long as the plugin. Since ABI 2. */
static inline imf_status imf_set_columns(const imf_job *job, const imf_column *columns,
                                         int32_t count)
{
    return job->host->set_columns(job, columns, count);
}

/* With IMF_PLAN_PLANE_BY_PLANE: the rows, notes and range that follow are those of the slice that
 * has plane z of src. Take the slices in ascending order. Since ABI 2. */
static inline imf_status imf_begin_plane(const imf_job *job, int32_t z)
{
    return job->host->begin_plane(job, z);
}

/* Appends to the slice's table: a cell for each of the filter's columns, row by row. */
static inline imf_status imf_add_rows(const imf_job *job, const imf_cell *cells, int64_t rows)
{
    return job->host->add_rows(job, cells, rows);
}

/* A number the filter chose or found, for -v and the report. */
static inline imf_status imf_note(const imf_job *job, const char *key, double value)
{
    return job->host->note(job, key, value);
}

/* The display range of the output's channel, if this is the channel's first slice; in a call with
 * several, for each up to the next imf_begin_plane. This overrides IMF_RANGE_RESET. */
static inline imf_status imf_set_range(const imf_job *job, double low, double high)
{
    return job->host->set_range(job, low, high);
}

/* Says that an 8-bit RGB output holds only these colours, 256 at most, so that a PNG can be
 * written with a palette. */
static inline imf_status imf_set_palette(const imf_job *job, const uint8_t *rgb, int32_t count)
{
    return job->host->set_palette(job, rgb, count);
}

#endif
