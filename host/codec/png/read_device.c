#include "codec/png/read_device.h"

#include "base/numbers.h"
#include "base/parallel.h"
#include "codec/job.h"
#include "codec/pixels/interleave.h"
#include "codec/png/image_stream.h"
#include "codec/png/predict.h"
#include "codec/png_read.h"
#include "image/planes.h"

CODEC_PROGRAM(png_read);

/* A step of the wave takes about a microsecond however few rows it has, so a ribbon of an image is
 * faster on the host. */
enum { MAX_WAVE_STEPS = 1 << 17 };

/* The rows are inflated in parts that stay in the cache for the checksum. */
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

typedef struct inflating {
    image_stream *stream;
    uint8_t *rows;
    int64_t size;
    bool ok;
} inflating;

static bool inflate_all(const inflating *job)
{
    error ignored;
    for (int64_t at = 0; at < job->size; at += INFLATED_AT_ONCE)
        if (!image_stream_read(job->stream, job->rows + at,
                               smaller(job->size - at, INFLATED_AT_ONCE), &ignored))
            return false;
    return image_stream_finish(job->stream, &ignored);
}

static void inflate_or_speculate(void *context, int64_t task, int32_t thread)
{
    (void)thread;
    inflating *job = context;
    if (task == 0)
        job->ok = inflate_all(job);
    else
        image_stream_speculate(job->stream, (int)task - 1);
}

static bool inflate_into(const block *into, const input_file *file, const chunk_survey *survey,
                         const imf_image *shape)
{
    const int64_t row_size = row_size_of(shape);
    const int speculations = image_stream_speculations(survey, parallel_threads() - 1);
    error ignored;
    inflating job = {.rows = into->data, .size = row_size * shape->height};
    job.stream = image_stream_open(file, survey, job.size, speculations, &ignored);
    if (!job.stream)
        return false;
    parallel_for(1 + speculations, inflate_or_speculate, &job);
    image_stream_close(job.stream);
    if (!job.ok)
        return false;

    for (int64_t at = 0; at < job.size; at += row_size)
        if (job.rows[at] >= FILTER_COUNT)
            return false;
    return true;
}

void png_inflate_rows(inflated_rows *inflated, const input_file *file, const chunk_survey *survey,
                      const imf_image *shape, pool *host_memory)
{
    if (inflated->was_tried)
        return;
    inflated->was_tried = true;
    error ignored;
    block *rows = pool_take(host_memory, row_size_of(shape) * shape->height, NULL, &ignored);
    if (rows && inflate_into(rows, file, survey, shape))
        inflated->rows = rows;
    else
        pool_give(rows);
}

void inflated_rows_free(inflated_rows *inflated)
{
    pool_give(inflated->rows);
    *inflated = (inflated_rows){0};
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

codec_outcome png_read_on_device(const inflated_rows *inflated, const slice *into,
                                 const codec_device *on, error *err)
{
    if (!inflated->rows)
        return CODEC_DECLINED;
    codec_job job;
    codec_job_begin(&job, &png_read_program, on, into);
    const png_rows_layout layout = {.row_size = (int32_t)(1 + slice_row_bytes(into)),
                                    .pixel_size = (int32_t)slice_pixel_bytes(into)};
    const imf_buffer rows =
        imf_alloc_array(&job.abi, IMF_U8, (int64_t)layout.row_size * into->colors.height);
    /* The job knows only its own blocks, so imf_write would not pin this one. */
    const imf_buffer on_host = planes_dense_at(&rows, inflated->rows->data);
    if (codec_job_ok(&job))
        on->queue->device->ops->copy(on->queue, &rows, &on_host, COPY_TO_DEVICE, inflated->rows,
                                     &job.err);

    launch_kernels(&job.abi, rows, layout, 0, into->colors);
    if (into->alpha.data)
        launch_kernels(&job.abi, rows, layout, into->colors.depth, into->alpha);
    return codec_job_end(&job, err);
}
