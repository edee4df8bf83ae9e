/* Floods a terrain with the whole device, as kernels/binary/wide_flood.h describes. */
#include "terrain.h"

#include "binary/wide_flood.h"

enum { LEAST_WIDE_AREA = 1 << 20, LEAST_WIDE_THREADS = 4, GPU_WORKERS = 512 };

/* A pass takes about as long as one core needs to try PIXELS_PER_PASS pixels. The flood gives up
 * once its passes have cost SPARE_PASSES more than that, as they do along a thin object. */
enum { PIXELS_PER_PASS = 256, SPARE_PASSES = 4096 };

/* Waiting for a GPU costs about as much as a few passes over an empty queue. */
enum { GPU_PASSES_PER_WAIT = 4 };

bool suits_wide_flood(const imf_job *job, const terrain *land)
{
    return land->largest_area > LEAST_WIDE_AREA &&
           (job->device != IMF_DEVICE_CPU || job->threads >= LEAST_WIDE_THREADS);
}

typedef struct wide_flood {
    const imf_job *job;
    wide_step step;
    imf_extent workers;
    imf_buffer cells, sorted, queues[2], lengths;
    uint32_t counts[LEVEL_COUNT], starts[LEVEL_COUNT]; /* of each level in `sorted` */
    int64_t passes_left;
} wide_flood;

/* Sets the workers for a list of `pixels`. A short one is not worth waking the host's threads. */
static void share_out(wide_flood *f, int32_t pixels)
{
    const int threads = imf_min(f->job->threads, pixels / PIXELS_PER_PASS + 1);
    f->step.workers = f->job->device == IMF_DEVICE_CPU ? threads : GPU_WORKERS;
    f->workers = over_items(f->step.workers);
}

static imf_status sort_pixels(wide_flood *f, const terrain *land)
{
    const imf_job *job = f->job;
    const imf_buffer places = alloc_zeroed(job, IMF_U32, LEVEL_COUNT);
    imf_launch(job, "count_levels", f->workers, f->step, f->cells, land->pixels, land->area,
               places);
    imf_read(job, places, f->counts);
    for (int level = SUMMIT_LEVEL; level > 0; level--)
        f->starts[level - 1] = f->starts[level] + f->counts[level];
    imf_write(job, places, f->starts);
    return imf_launch(job, "sort_levels", f->workers, f->step, f->cells, land->pixels, land->area,
                      places, f->sorted);
}

/* As in flood.h, the pixels just set are listed at the start of `sorted`. */
static void end_pass(wide_flood *f)
{
    imf_launch(f->job, "tell_wide_neighbors", f->workers, f->step, f->cells, f->sorted,
               f->queues[!f->step.turn], f->lengths);
    f->step.turn = !f->step.turn;
}

static bool flood_level(wide_flood *f, int level)
{
    const imf_job *job = f->job;
    const imf_rect place = {(int32_t)f->starts[level], 0, (int32_t)f->counts[level], 1};
    const int passes_per_wait = job->device == IMF_DEVICE_CPU ? 1 : GPU_PASSES_PER_WAIT;
    f->step.level = level;
    share_out(f, place.width);
    imf_launch(job, "queue_wide_level", f->workers, f->step, f->cells, imf_crop(f->sorted, place),
               place.width, f->queues[f->step.turn], f->lengths);
    for (int pass = 0; f->passes_left-- > 0; pass++) {
        f->step.direction = direction_of_pass(pass % 8);
        imf_launch(job, "set_queued_pixels", f->workers, f->step, f->cells, f->queues[f->step.turn],
                   f->queues[!f->step.turn], f->sorted, f->lengths);
        end_pass(f);
        if ((pass + 1) % passes_per_wait != 0)
            continue;
        list_lengths lengths;
        if (imf_read(job, f->lengths, &lengths) != IMF_OK)
            return false;
        const uint32_t queued = lengths.queued[f->step.turn];
        if (queued == 0)
            return true;
        f->passes_left += (int64_t)queued * passes_per_wait / PIXELS_PER_PASS;
        share_out(f, (int32_t)queued);
    }
    return false;
}

bool flood_wide(const imf_job *job, const terrain *land, imf_buffer sorted, imf_buffer queue)
{
    wide_flood f = {
        .job = job,
        .step = {.width = job->in->width, .level = SUMMIT_LEVEL},
        .cells = land->words,
        .sorted = sorted,
        .queues = {queue, imf_alloc_array(job, IMF_I32, land->area)},
        .passes_left = SPARE_PASSES,
    };
    share_out(&f, land->area);
    bool ok = sort_pixels(&f, land) == IMF_OK;
    const list_lengths summits_set = {.set = {f.counts[SUMMIT_LEVEL]}};
    f.lengths = upload_records(job, &summits_set, 1);
    end_pass(&f);
    for (int level = TOP_LEVEL; ok && level > 0; level--)
        if (f.counts[level] > 0)
            ok = flood_level(&f, level);
    imf_release(job, f.queues[1]);
    return ok;
}
