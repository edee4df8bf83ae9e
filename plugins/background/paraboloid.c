/* ImageJ's sliding paraboloid. background/paraboloid.h describes the kernels. */
#include "background/paraboloid.h"

#include "../common/arrays.h"
#include "../common/statistics.h"
#include "common/rounding.h"
#include "estimate.h"

#include <imgfilter/window.h>

/* This many warps fill a large GPU. The CPU has several workers for each thread, to even out. */
enum { GPU_WORKERS = 8192, CPU_WORKERS_PER_THREAD = 4 };

/* Small planes are done together, up to this many samples. */
enum { CPU_SAMPLES_AT_ONCE = 1 << 18, GPU_SAMPLES_AT_ONCE = 1 << 24 };

/* Allocates planes of the size of `like`. Their rows are an odd number of cache lines apart, so
 * that a column can stay in the cache. */
static imf_buffer alloc_floats(const imf_job *job, imf_buffer like)
{
    enum { LINE = IMF_ROW_ALIGNMENT / sizeof(float) };
    imf_buffer planes =
        imf_alloc(job, IMF_F32, round_up(like.width, LINE) | LINE, like.height, like.depth);
    planes.width = like.width;
    return planes;
}

/* Fills `surface`, and returns how far taking maxima raised each plane on average. */
static imf_buffer smooth_surface(const imf_job *job, imf_buffer src, imf_buffer surface, float sign)
{
    const imf_buffer raised = alloc_floats(job, src), rises_down = alloc_floats(job, src);
    const imf_buffer rises_across = surface;
    imf_launch_window(job, "paraboloid_raise", imf_over(src), src, imf_rectangle(1, 1), raised,
                      rises_across, rises_down, sign);
    const sample_sums *across = sum_planes(job, whole_region(rises_across), 0);
    const sample_sums *down = sum_planes(job, whole_region(rises_down), 0);
    float *rises = imf_memory(job, src.depth * sizeof *rises);
    for (int z = 0; across && down && rises && z < src.depth; z++)
        rises[z] = (float)((across[z].sum + down[z].sum) / src.width / src.height);
    imf_launch_window(job, "paraboloid_smooth", imf_over(src), raised, imf_rectangle(1, 1),
                      surface);
    imf_release(job, rises_down);
    imf_release(job, raised);
    return imf_upload(job, IMF_F32, rises, src.depth);
}

static imf_buffer alloc_candidates(const imf_job *job, int longest_line, int workers)
{
    return imf_alloc(job, IMF_U32, longest_line + SEARCH_CHUNK, workers, 2);
}

static void slide_lines(const imf_job *job, imf_buffer surface, int direction, curvatures curves)
{
    const int width = surface.width, height = surface.height;
    const int longest = direction == ALONG_ROWS      ? width
                        : direction == ALONG_COLUMNS ? height
                                                     : imf_min(width, height);
    const int most =
        job->device == IMF_DEVICE_CPU ? CPU_WORKERS_PER_THREAD * job->threads : GPU_WORKERS;
    const int workers = imf_min(line_count(width, height, direction) * surface.depth, most);
    const imf_buffer candidates = alloc_candidates(job, longest, workers);
    imf_launch(job, "paraboloid_slide", over_items(workers), surface, candidates, direction,
               curves);
    imf_release(job, candidates);
}

static void lower_corners(const imf_job *job, imf_buffer surface, curvatures curves)
{
    const int workers = (job->device == IMF_DEVICE_CPU ? 1 : CORNER_WARPS) * surface.depth;
    const imf_buffer candidates =
        alloc_candidates(job, imf_max(surface.width, surface.height), workers);
    imf_launch(job, "paraboloid_corners", imf_over_size(1, 1, surface.depth), surface, candidates,
               curves);
    imf_release(job, candidates);
}

static void slide_under_planes(const imf_job *job, imf_buffer src, imf_buffer dst,
                               background_plan plan)
{
    const imf_buffer surface = alloc_floats(job, src);
    const imf_buffer rises = plan.smooths ? smooth_surface(job, src, surface, plan.use.sign)
                                          : alloc_zeroed(job, IMF_F32, src.depth);
    if (!plan.smooths)
        imf_launch(job, "paraboloid_start", imf_over(src), src, surface, plan.use.sign);

    const curvatures curves = {0.5f / (float)plan.radius, 1 / (float)plan.radius};
    lower_corners(job, surface, curves);
    static const int passes[] = {ALONG_ROWS, ALONG_COLUMNS, ALONG_ROWS,
                                 DOWN_RIGHT, DOWN_LEFT,     DOWN_RIGHT};
    for (size_t i = 0; i < sizeof passes / sizeof *passes; i++)
        slide_lines(job, surface, passes[i], curves);

    imf_launch(job, "paraboloid_subtract", imf_over(dst), src, dst, surface, rises, plan.use);
    imf_release(job, surface);
}

imf_status slide_paraboloid(const imf_job *job, imf_buffer src, imf_buffer dst,
                            background_plan plan)
{
    const int samples = job->device == IMF_DEVICE_CPU ? CPU_SAMPLES_AT_ONCE : GPU_SAMPLES_AT_ONCE;
    const int at_once = imf_max(samples / imf_max(src.width, SEARCH_CHUNK) / src.height, 1);
    for (int z = 0; z < src.depth; z += at_once) {
        const int count = imf_min(at_once, src.depth - z);
        slide_under_planes(job, planes_from(src, z, count), planes_from(dst, z, count), plan);
    }
    return job_status(job);
}
