#include "api/array_copy.h"

#include "base/numbers.h"
#include "base/parallel.h"
#include "codec/job.h"
#include "codec/pixels/interleave.h"
#include "image/planes.h"

#include <string.h>

CODEC_PROGRAM(array);

enum { BYTES_PER_TASK = 256 << 10 };

typedef struct copy {
    const array_part *array;
    const slice *planes;
    int32_t count;
    bool is_inward;
    int64_t rows_per_task;
} copy;

static int64_t sample_size(const copy *c)
{
    return imf_type_size(c->planes->colors.type);
}

static int colors_of(const copy *c)
{
    return c->planes->colors.depth / c->count;
}

static int samples_of(const copy *c)
{
    return colors_of(c) + (c->planes->alpha.data != NULL);
}

static bool has_plain_rows(const copy *c)
{
    return c->array->strides[AXIS_X] == sample_size(c);
}

static bool is_interleaved(const copy *c)
{
    const int64_t *strides = c->array->strides;
    return strides[AXIS_S] == sample_size(c) && strides[AXIS_X] == samples_of(c) * sample_size(c);
}

/* Whole rows on the CPU, which is several times faster there than the kernels. */

static void copy_row(const copy *c, int32_t n, int32_t y)
{
    slice one = {imf_plane(c->planes->colors, n * colors_of(c)), imf_plane(c->planes->alpha, n)};
    one.colors.depth = colors_of(c);
    uint8_t *row = (uint8_t *)array_pixel(c->array, 0, y, n);
    if (is_interleaved(c) && c->is_inward) {
        pixels_split(row, &one, 0, y, one.colors.width);
        return;
    }
    if (is_interleaved(c)) {
        pixels_join(&one, y, row);
        return;
    }
    for (int i = 0; i < samples_of(c); i++) {
        void *ours = slice_row(&one, i, y), *theirs = row + i * c->array->strides[AXIS_S];
        memcpy(c->is_inward ? ours : theirs, c->is_inward ? theirs : ours,
               (size_t)planes_row_bytes(&one.colors));
    }
}

static void copy_some_rows(void *context, int64_t task, int32_t thread)
{
    (void)thread;
    const copy *c = context;
    const int64_t height = c->planes->colors.height, first = task * c->rows_per_task;
    const int64_t end = smaller(first + c->rows_per_task, height * c->count);
    for (int64_t row = first; row < end; row++)
        copy_row(c, (int32_t)(row / height), (int32_t)(row % height));
}

static void copy_rows(copy *c)
{
    const imf_buffer *colors = &c->planes->colors;
    c->rows_per_task = divide_up(BYTES_PER_TASK, planes_row_bytes(colors) * samples_of(c));
    parallel_for(divide_up((int64_t)colors->height * c->count, c->rows_per_task), copy_some_rows,
                 c);
}

/* Kernels, for everything else. */

static void read_wide(const imf_job *job, imf_extent extent, array_part part, imf_buffer planes)
{
    const imf_buffer flag = imf_alloc_array(job, IMF_U32, 1);
    uint32_t too_large = 0;
    imf_fill(job, flag, 0);
    imf_launch(job, "array_read_wide", extent, part, planes, flag);
    imf_read(job, flag, &too_large);
    if (too_large)
        imf_fail(job, IMF_ERR_USAGE,
                 "it holds integers beyond +-%d, which would be rounded; renumber them if they are "
                 "labels, and otherwise convert it to float32",
                 IMF_EXACT_INTEGER_LIMIT);
}

static bool fits_row_kernels(const copy *c)
{
    return c->array->element == ELEMENT_SAME &&
           planes_row_bytes(&c->planes->colors) * samples_of(c) <= INT32_MAX - 8 * CHUNK_BYTES;
}

static int32_t row_groups(imf_buffer planes)
{
    return (int32_t)divide_up(planes.height, ITEM_ROWS);
}

static void launch_rows(const imf_job *job, bool is_inward, array_part part, imf_buffer planes)
{
    planes.width = (int32_t)planes_row_bytes(&planes);
    planes.type = IMF_U8;
    /* A row of the array may begin in the middle of a chunk. */
    const int32_t chunks = (int32_t)divide_up(planes.width, CHUNK_BYTES) + !is_inward;
    imf_launch(job, is_inward ? "array_read_rows" : "array_write_rows",
               imf_over_size(chunks, row_groups(planes), planes.depth), part, planes);
}

static void launch_rgb8(const imf_job *job, bool is_inward, array_part part, imf_buffer planes)
{
    const int32_t slices = planes.depth / 3;
    const int32_t words = (int32_t)divide_up(planes.width, sizeof(uint32_t));
    if (is_inward)
        imf_launch(job, "array_read_rgb8", imf_over_size(words, row_groups(planes), slices), part,
                   planes);
    else
        imf_launch(job, "array_write_rgb8", imf_over_size(planes.width, planes.height, slices),
                   part, planes);
}

/* The colours, or the alpha that follows `first_sample` colours. */
static void launch_copy(const imf_job *job, const copy *c, imf_buffer planes, int first_sample)
{
    array_part part = *c->array;
    part.address += first_sample * part.strides[AXIS_S];
    part.planes = planes.depth / c->count;
    const imf_extent extent = imf_over_size(planes.width, planes.height, c->count);
    if (part.element >= ELEMENT_INT32) {
        read_wide(job, extent, part, planes);
    } else if (fits_row_kernels(c) && has_plain_rows(c)) {
        launch_rows(job, c->is_inward, part, planes);
    } else if (fits_row_kernels(c) && is_interleaved(c) && sample_size(c) == 1 &&
               samples_of(c) == 3) {
        launch_rgb8(job, c->is_inward, part, planes);
    } else {
        imf_launch(job, c->is_inward ? "array_read" : "array_write", extent, part, planes);
    }
}

static bool copy_slices(copy c, queues *q, queue *on, error *err)
{
    if (on->device->kind == IMF_DEVICE_CPU && c.array->element == ELEMENT_SAME &&
        (has_plain_rows(&c) || is_interleaved(&c))) {
        copy_rows(&c);
        return true;
    }
    codec_job job;
    codec_job_begin(&job, &array_program, &(codec_device){on, &q->cpu.device->memory}, c.planes);
    launch_copy(&job.abi, &c, c.planes->colors, 0);
    if (c.planes->alpha.data)
        launch_copy(&job.abi, &c, c.planes->alpha, colors_of(&c));
    if (codec_job_end(&job, err) == CODEC_DONE)
        return true;
    *err = job.err;
    return false;
}

bool array_copy_in(const array_part *from, int32_t count, const slice *to, queues *q, queue *on,
                   error *err)
{
    return copy_slices((copy){.array = from, .planes = to, .count = count, .is_inward = true}, q,
                       on, err);
}

bool array_copy_out(const array_part *to, int32_t count, const slice *from, queues *q, queue *on,
                    error *err)
{
    return copy_slices((copy){.array = to, .planes = from, .count = count}, q, on, err);
}
