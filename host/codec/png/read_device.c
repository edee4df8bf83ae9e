#include "codec/png/read_device.h"

#include "base/numbers.h"
#include "base/parallel.h"
#include "codec/job.h"
#include "codec/pixels/interleave.h"
#include "codec/png/image_stream.h"
#include "codec/png/inflate_device.h"
#include "codec/png_read.h"
#include "image/planes.h"

#include <string.h>

CODEC_PROGRAM(png_read);

/* A step of the wave takes about a microsecond however few rows it has, so a ribbon of an image is
 * faster on the host. */
enum { MAX_WAVE_STEPS = 1 << 17 };

/* This much stays in the cache for the checksum. */
enum { INFLATED_AT_ONCE = 1 << 18 };

static int64_t row_size_of(const imf_image *shape)
{
    return 1 + (int64_t)shape->width * image_plane_count(shape) * imf_type_size(shape->type);
}

double png_read_saving_ns(const imf_image *shape)
{
    const double ns_per_byte = 1;
    const double bytes = (double)row_size_of(shape) * shape->height;
    if (bytes > INT32_MAX || shape->height > MAX_WAVE_STEPS)
        return 0;
    const int32_t row_bytes = shape->width * imf_type_size(shape->type);
    if (plan_unfilter_wave(row_bytes, shape->height).steps > MAX_WAVE_STEPS)
        return 0;
    return ns_per_byte * bytes;
}

static int64_t rows_size_of(const png_rows *rows)
{
    return row_size_of(rows->shape) * rows->shape->height;
}

/* With a job, `buffer` takes one part at a time on its way to `on_device`. Otherwise it takes all.
 */
typedef struct inflating {
    const png_rows *rows;
    uint8_t *buffer;
    const imf_job *job;
    imf_buffer on_device;
    image_stream *stream;
    bool ok;
} inflating;

static bool inflate_part(const inflating *f, int64_t size, uint8_t *into)
{
    error ignored;
    for (int64_t at = 0; at < size; at += INFLATED_AT_ONCE)
        if (!image_stream_read(f->stream, into + at, smaller(size - at, INFLATED_AT_ONCE),
                               &ignored))
            return false;
    return true;
}

static bool upload_part(const inflating *f, int64_t start, int64_t size)
{
    const imf_rect part = {(int32_t)start, 0, (int32_t)size, 1};
    return imf_write(f->job, imf_crop(f->on_device, part), f->buffer) == IMF_OK;
}

static bool inflate_parts(const inflating *f)
{
    const int64_t end = rows_size_of(f->rows);
    for (int64_t start = 0; start < end; start += UPLOAD_PART_BYTES) {
        const int64_t size = smaller(end - start, UPLOAD_PART_BYTES);
        if (!inflate_part(f, size, f->job ? f->buffer : f->buffer + start))
            return false;
        if (f->job && !upload_part(f, start, size))
            return false;
    }
    error ignored;
    return image_stream_finish(f->stream, &ignored);
}

static void inflate_or_speculate(void *context, int64_t task, int32_t thread)
{
    (void)thread;
    inflating *f = context;
    if (task == 0)
        f->ok = inflate_parts(f);
    else
        image_stream_speculate(f->stream, (int)task - 1);
}

static bool inflate_rows(inflating *f)
{
    const png_rows *rows = f->rows;
    const int speculations = image_stream_speculations(rows->survey, parallel_threads() - 1);
    error ignored;
    f->stream =
        image_stream_open(rows->file, rows->survey, rows_size_of(rows), speculations, &ignored);
    if (!f->stream)
        return false;
    parallel_for(1 + speculations, inflate_or_speculate, f);
    image_stream_close(f->stream);
    return f->ok;
}

void png_stage_rows(png_rows *rows, pool *host_memory)
{
    if (rows->staged)
        return;
    error ignored;
    rows->staged = pool_take(host_memory, rows_size_of(rows), NULL, &ignored);
    if (rows->staged && !inflate_rows(&(inflating){.rows = rows, .buffer = rows->staged->data}))
        png_unstage_rows(rows);
}

void png_unstage_rows(png_rows *rows)
{
    pool_give(rows->staged);
    rows->staged = NULL;
}

static bool upload_staged(const inflating *f)
{
    const int64_t end = rows_size_of(f->rows);
    for (int64_t start = 0; start < end; start += UPLOAD_PART_BYTES) {
        const int64_t size = smaller(end - start, UPLOAD_PART_BYTES);
        memcpy(f->buffer, (const uint8_t *)f->rows->staged->data + start, (size_t)size);
        if (!upload_part(f, start, size))
            return false;
    }
    return true;
}

/* False if the job has failed, or the file is left to the host. */
static bool bring_rows(const imf_job *job, const device *d, const png_rows *rows,
                       imf_buffer on_device)
{
    const int64_t end = rows_size_of(rows);
    if (!rows->staged && inflating_suits_device(d, rows->survey, end) &&
        inflate_on_device(job, rows->file, rows->survey, on_device))
        return true;
    inflating f = {.rows = rows,
                   .buffer = imf_memory(job, (uint64_t)smaller(end, UPLOAD_PART_BYTES)),
                   .job = job,
                   .on_device = on_device};
    if (!f.buffer)
        return false;
    return rows->staged ? upload_staged(&f) : inflate_rows(&f);
}

static bool has_known_filters(const imf_job *job, imf_buffer rows, png_rows_layout layout)
{
    uint32_t any_unknown = false;
    const imf_buffer found = imf_upload(job, IMF_U32, &any_unknown, 1);
    imf_launch(job, "png_read_find_unknown_filters",
               imf_over_size(rows.width / layout.row_size, 1, 1), rows, layout, found);
    return imf_read(job, found, &any_unknown) == IMF_OK && !any_unknown;
}

static void launch_kernels(const imf_job *job, imf_buffer rows, png_rows_layout layout,
                           int first_sample, imf_buffer planes)
{
    const unfilter_wave wave =
        plan_unfilter_wave((int32_t)planes_row_bytes(&planes), planes.height);
    imf_launch(job, "png_read_split", imf_over_size(planes.width, planes.height, 1), rows, layout,
               first_sample, planes);
    imf_launch(job, "png_read_unfilter", imf_over_size(1, 1, planes.depth), rows, layout, wave,
               planes);
}

codec_outcome png_read_on_device(const png_rows *rows, const slice *into, const codec_device *on,
                                 error *err)
{
    codec_job job;
    codec_job_begin(&job, &png_read_program, on, into);
    const imf_buffer on_device = imf_alloc_array(&job.abi, IMF_U8, rows_size_of(rows));
    const png_rows_layout layout = {.row_size = (int32_t)row_size_of(rows->shape),
                                    .pixel_size = (int32_t)slice_pixel_bytes(into)};
    const bool is_sound = bring_rows(&job.abi, on->queue->device, rows, on_device) &&
                          has_known_filters(&job.abi, on_device, layout);
    if (is_sound) {
        launch_kernels(&job.abi, on_device, layout, 0, into->colors);
        if (into->alpha.data)
            launch_kernels(&job.abi, on_device, layout, into->colors.depth, into->alpha);
    }
    const codec_outcome outcome = codec_job_end(&job, err);
    return outcome == CODEC_DONE && !is_sound ? CODEC_DECLINED : outcome;
}
