#include "graph/reader.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/numbers.h"

static int32_t slice_count(const reader *r)
{
    return imf_slice_count(&r->source->info.shape);
}

/* `q` may be NULL if the source is a file. */
static bool read_group(reader *r, slice_group *group, queues *q, error *err)
{
    const imf_slices slices = group->slices;
    frame_source *in_memory = frame_source_of(r->source);
    if (in_memory)
        return in_memory->read(in_memory, slices, r->feeds_gpu, q, &group->frame, err);
    if (!frame_new(&group->frame, &r->cpu, &r->source->info.shape, slices.count, err))
        return fail_within(err, "%s", r->source->name);
    for (int32_t i = 0; i < slices.count; i++) {
        frame part = frame_part(&group->frame, slices.count, i, 1);
        const slice into = frame_on(&part, IMF_DEVICE_CPU);
        frame_release(&part);
        if (!r->source->read(r->source, slices.first + i * slices.step, &into, err)) {
            frame_release(&group->frame);
            return false;
        }
    }
    return true;
}

/* A failure is not reported here: the slices may never be wanted, and if so are read again. */
static void read_ahead(void *context)
{
    reader *r = context;
    error ignored;
    read_group(r, &r->ahead, NULL, &ignored);
}

/* Filters step evenly through a stack, one channel's slices for instance. */
static void start_reading_ahead(reader *r, imf_slices read, int32_t most)
{
    const int32_t last = read.first + (read.count - 1) * read.step;
    const int32_t step = read.count > 1 ? read.step : (int32_t)larger(last - r->next_slice + 1, 1);
    const int32_t left = (slice_count(r) - 1 - last) / step;
    r->next_slice = last + 1;
    if (left == 0)
        return;
    r->ahead.slices = (imf_slices){last + step, step, (int32_t)smaller(left, most)};
    background_start(&r->reading_ahead, read_ahead, r);
}

static bool contains(imf_slices slices, int32_t index)
{
    const int32_t offset = index - slices.first;
    return offset >= 0 && offset % slices.step == 0 && offset / slices.step < slices.count;
}

static bool read_streaming(reader *r, imf_slices wanted, int32_t ahead, queues *q, slice_group *out,
                           error *err)
{
    background_wait(&r->reading_ahead);
    *out = r->ahead;
    r->ahead = (slice_group){0};
    if (!out->frame.colors.pixels || !contains(out->slices, wanted.first)) {
        frame_release(&out->frame);
        out->slices = wanted;
        if (!read_group(r, out, q, err))
            return false;
    }
    if (!frame_source_of(r->source))
        start_reading_ahead(r, out->slices, ahead);
    return true;
}

static bool read_kept(reader *r, imf_slices wanted, queues *q, slice_group *out, error *err)
{
    if (!r->kept.frame.colors.pixels) {
        r->kept.slices = (imf_slices){0, 1, slice_count(r)};
        if (!read_group(r, &r->kept, q, err))
            return false;
    }
    out->slices = (imf_slices){wanted.first, 1, wanted.step == 1 ? wanted.count : 1};
    out->frame = frame_part(&r->kept.frame, slice_count(r), wanted.first, out->slices.count);
    return true;
}

bool reader_read(reader *r, imf_slices wanted, int32_t ahead, queues *q, slice_group *out,
                 error *err)
{
    const double start = clock_ms();
    const bool is_kept = r->keeps_all || slice_count(r) == 1;
    const bool ok =
        is_kept ? read_kept(r, wanted, q, out, err) : read_streaming(r, wanted, ahead, q, out, err);
    r->wait_ms += clock_ms() - start;
    return ok;
}

double reader_gpu_gain(const reader *r)
{
    if (!r->source->read_on_device || slice_count(r) > 1 || r->kept.frame.colors.pixels)
        return 0;
    return devices_codec_gain(r->source->device_saving_ns);
}

static codec_outcome read_on_gpu(reader *r, queues *q, error *err)
{
    image_source *source = r->source;
    pool *host_memory = &r->cpu.device->memory;
    if (source->stage_for_device && devices_lend_core(q->devices))
        source->stage_for_device(source, 0, host_memory);
    error ignored;
    queue *gpu = queues_gpu(q, &ignored);
    if (!gpu || !frame_new(&r->kept.frame, gpu, &source->info.shape, 1, &ignored))
        return CODEC_DECLINED;

    r->kept.slices = (imf_slices){0, 1, 1};
    const slice into = frame_on(&r->kept.frame, IMF_DEVICE_CUDA);
    const codec_outcome outcome =
        source->read_on_device(source, 0, &into, &(codec_device){gpu, host_memory}, err);
    if (outcome != CODEC_DONE)
        frame_release(&r->kept.frame);
    return outcome;
}

bool reader_try_gpu(reader *r, queues *q, error *err)
{
    if (reader_gpu_gain(r) == 0 || !devices_expect_gpu(q->devices))
        return true;
    const double start = clock_ms();
    const codec_outcome outcome = read_on_gpu(r, q, err);
    r->wait_ms += clock_ms() - start;
    if (outcome == CODEC_DONE)
        log_line(LOG_VERBOSE, "%s: decoded on %s", r->source->name, q->gpu.device->name);
    return outcome != CODEC_FAILED;
}

void reader_close(reader *r)
{
    background_wait(&r->reading_ahead);
    frame_release(&r->ahead.frame);
    frame_release(&r->kept.frame);
}
