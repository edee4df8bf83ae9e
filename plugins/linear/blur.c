#include "blur.h"

#include "common/rounding.h"

/* A large sigma works on strips of columns, whose two half-size float copies take about this. */
#define CPU_STRIP_BYTES (16.0 * (1 << 20))
#define GPU_STRIP_BYTES (1024.0 * (1 << 20))

/* The rows that a GPU block blurs directly, margins included. Their shared memory fits any GPU. */
enum { GPU_DIRECT_ROWS = 256 };

static imf_rect aligned_left(imf_rect area)
{
    const int extra = area.x % GAUSSIAN_ALIGNMENT;
    return (imf_rect){area.x - extra, area.y, area.width + extra, area.height};
}

static imf_extent extent_of(const blur_planes *planes, imf_rect items, int shared_rows,
                            int shared_pitch)
{
    imf_extent extent = imf_over_rect(items, planes->dst.depth);
    extent.shared_bytes = (int64_t)sizeof(float) * shared_rows * shared_pitch;
    extent.scratch_bytes = GAUSSIAN_RING_FLOATS * sizeof(float);
    return extent;
}

/* Each band blurs its margin of rows again, so it should be tall; but on a GPU, height costs the
 * shared memory that lets several blocks run together. */
static int direct_band(const imf_job *job, int radius)
{
    enum { CPU_ROWS_PER_RADIUS = 32, CPU_FEWEST_ROWS = 128 };
    if (job->device == IMF_DEVICE_CPU)
        return imf_max(CPU_ROWS_PER_RADIUS * radius, CPU_FEWEST_ROWS);
    return GPU_DIRECT_ROWS - 2 * radius;
}

static imf_status blur_directly(const imf_job *job, const blur_planes *planes, gaussian_shape shape,
                                float unsharp)
{
    const gaussian_taps taps = direct_taps(shape);
    const imf_rect area = aligned_left(planes->area);
    const int band = direct_band(job, taps.radius);
    const imf_rect bands = {area.x, 0, area.width, divide_up(area.height, band)};
    return imf_launch(job, "gaussian_direct",
                      extent_of(planes, bands,
                                round_up(band, GAUSSIAN_COLUMN_RUN) + 2 * taps.radius,
                                GAUSSIAN_DIRECT_PITCH),
                      planes->src, planes->dst, area, band, taps, unsharp);
}

typedef struct scaled_blur {
    scaled_axis across, down;
    int top, rows; /* those that are blurred along x */
    imf_buffer splines_across, splines_down, narrow, flat;
    float unsharp;
} scaled_blur;

static void upload_splines(const imf_job *job, scaled_blur *scaled)
{
    const int across = gaussian_spline_floats(scaled->across.scale);
    const int down = gaussian_spline_floats(scaled->down.scale);
    float *splines = imf_memory(job, (across + down) * sizeof(float));
    if (!splines)
        return;
    fill_splines(splines, scaled->across.scale);
    fill_splines(splines + across, scaled->down.scale);
    scaled->splines_across = imf_upload(job, IMF_F32, splines, across + down);
    scaled->splines_down = imf_crop(scaled->splines_across, (imf_rect){across, 0, down, 1});
}

/* Returns how many samples one item of gaussian_flatten makes. It reads two groups of rows more
 * than that, but short runs give a GPU enough threads. */
static int flatten_run(const imf_job *job, gaussian_scale down)
{
    enum { CPU_SAMPLES = 32, GPU_ROWS_READ = 64, GPU_FEWEST_SAMPLES = 8 };
    if (job->device == IMF_DEVICE_CPU)
        return CPU_SAMPLES;
    return imf_max(GPU_ROWS_READ / down.factor - 2, GPU_FEWEST_SAMPLES);
}

static imf_status blur_strip(const imf_job *job, const blur_planes *planes,
                             const scaled_blur *scaled, imf_rect strip)
{
    const gaussian_scale across = scaled->across.scale, down = scaled->down.scale;

    /* Aligning the strip may have added columns that have no samples; they are never shown. */
    const int left = imf_max(strip.x, planes->area.x);
    const int first = gaussian_interval_of(across, left) - 2;
    const int last = gaussian_interval_of(across, strip.x + strip.width - 1) + 1;
    const imf_rect held =
        aligned_left((imf_rect){first, scaled->top, last + 1 - first, scaled->rows});
    imf_launch(job, "gaussian_narrow",
               extent_of(planes, held, GAUSSIAN_NARROW_ROWS, GAUSSIAN_NARROW_PITCH), planes->src,
               scaled->narrow, held, across, scaled->splines_across, scaled->across.taps);

    const int run = flatten_run(job, down);
    const imf_rect runs = {left, 0, strip.x + strip.width - left, divide_up(down.samples, run)};
    imf_launch(job, "gaussian_flatten", extent_of(planes, runs, 0, 0), planes->src, scaled->narrow,
               held, scaled->flat, strip.x, run, across, scaled->splines_across, down,
               scaled->splines_down);

    const int top = gaussian_interval_of(down, strip.y);
    const int bottom = gaussian_interval_of(down, strip.y + strip.height - 1);
    const imf_rect intervals = {strip.x, top, strip.width, bottom + 1 - top};
    const int shared_rows = GAUSSIAN_RESTORE_ROWS + 2 * scaled->down.taps.radius;
    return imf_launch(job, "gaussian_restore",
                      extent_of(planes, intervals, shared_rows, GAUSSIAN_RESTORE_PITCH),
                      planes->src, scaled->flat, planes->dst, strip, down, scaled->splines_down,
                      scaled->down.taps, scaled->unsharp);
}

static int strip_width(const imf_job *job, const blur_planes *planes, const scaled_blur *scaled,
                       int width)
{
    const double floats =
        (double)scaled->rows / scaled->across.scale.factor + scaled->down.scale.samples;
    const double bytes = job->device == IMF_DEVICE_CPU ? CPU_STRIP_BYTES : GPU_STRIP_BYTES;
    const int widest = (int)fmin(width, bytes / (floats * sizeof(float) * planes->dst.depth) + 1);
    return round_up(divide_up(width, divide_up(width, widest)), GAUSSIAN_RESTORE_WIDTH);
}

static imf_status blur_scaled(const imf_job *job, const blur_planes *planes, gaussian_shape shape,
                              float unsharp)
{
    const imf_rect selection = planes->area, area = aligned_left(selection);
    scaled_blur scaled = {
        .across = plan_scaled_axis(shape, planes->src.width, selection.x, selection.width),
        .down = plan_scaled_axis(shape, planes->src.height, selection.y, selection.height),
        .unsharp = unsharp,
    };
    /* ImageJ's margin around a selection. The few rows that matter beyond it stay unblurred. */
    const int margin = (int)ceil(5 * shape.sigma);
    scaled.top = imf_max(area.y - margin, 0);
    scaled.rows = imf_min(area.y + area.height + margin, planes->src.height) - scaled.top;
    upload_splines(job, &scaled);

    const int width = strip_width(job, planes, &scaled, area.width), depth = planes->dst.depth;
    const int samples = width / scaled.across.scale.factor + GAUSSIAN_NARROW_EXTRA;
    scaled.narrow = imf_alloc(job, IMF_F32, samples, scaled.rows, depth);
    scaled.flat =
        imf_alloc(job, IMF_F32, width + GAUSSIAN_FLAT_PADDING, scaled.down.scale.samples, depth);

    imf_status status = IMF_OK;
    for (int done = 0; done < area.width && status == IMF_OK; done += width) {
        const imf_rect strip = {area.x + done, area.y, imf_min(width, area.width - done),
                                area.height};
        status = blur_strip(job, planes, &scaled, strip);
    }
    return status;
}

imf_status blur(const imf_job *job, const blur_planes *planes, gaussian_shape shape, float unsharp)
{
    if (shape.sigma > GAUSSIAN_MAX_DIRECT_SIGMA)
        return blur_scaled(job, planes, shape, unsharp);
    return blur_directly(job, planes, shape, unsharp);
}

double blur_work(const imf_job *job, double sigma)
{
    const double per_sample =
        sigma > GAUSSIAN_MAX_DIRECT_SIGMA ? 2 + 20 / sigma : 0.5 + 0.6 * sigma;
    return per_sample * job->selection.width * job->selection.height * job->in->colors;
}
