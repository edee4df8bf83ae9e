/* ImageJ's sliding paraboloid. background/paraboloid.h describes the kernels. */
#include "background/paraboloid.h"

#include "../common/arrays.h"
#include "../common/statistics.h"
#include "common/rounding.h"
#include "estimate.h"

#include <imgfilter/window.h>

/* This many warps fill a large GPU. The CPU has several workers for each thread, to even out. */
enum { GPU_WORKERS = 8192, CPU_WORKERS_PER_THREAD = 4 };

/* Allocates a plane whose rows are an odd number of cache lines apart, so that a column can stay in
 * the cache. */
static imf_buffer alloc_floats(const imf_job *job, int width, int height)
{
    enum { LINE = IMF_ROW_ALIGNMENT / sizeof(float) };
    imf_buffer plane = imf_alloc(job, IMF_F32, round_up(width, LINE) | LINE, height, 1);
    plane.width = width;
    return plane;
}

/* Fills `surface`, and returns how far taking maxima raised it on average. */
static float smooth_surface(const imf_job *job, imf_buffer src, imf_buffer surface, float sign)
{
    const imf_buffer raised = alloc_floats(job, src.width, src.height);
    const imf_buffer rises_down = alloc_floats(job, src.width, src.height);
    const imf_buffer rises_across = surface;
    imf_launch_window(job, "paraboloid_raise", imf_over(src), src, imf_rectangle(1, 1), raised,
                      rises_across, rises_down, sign);
    const double rise = sum_samples(job, whole_region(rises_across), 0).sum +
                        sum_samples(job, whole_region(rises_down), 0).sum;
    imf_launch_window(job, "paraboloid_smooth", imf_over(src), raised, imf_rectangle(1, 1),
                      surface);
    imf_release(job, rises_down);
    imf_release(job, raised);
    return (float)(rise / src.width / src.height);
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
    const int workers = imf_min(line_count(width, height, direction), most);
    const imf_buffer candidates = alloc_candidates(job, longest, workers);
    imf_launch(job, "paraboloid_slide", over_items(workers), surface, candidates, direction,
               curves);
    imf_release(job, candidates);
}

imf_status slide_paraboloid(const imf_job *job, imf_buffer src, imf_buffer dst,
                            background_plan plan)
{
    const imf_buffer surface = alloc_floats(job, src.width, src.height);
    float rise = 0;
    if (plan.smooths)
        rise = smooth_surface(job, src, surface, plan.use.sign);
    else
        imf_launch(job, "paraboloid_start", imf_over(src), src, surface, plan.use.sign);

    const curvatures curves = {0.5f / (float)plan.radius, 1 / (float)plan.radius};
    const imf_buffer candidates = alloc_candidates(job, imf_max(src.width, src.height), 1);
    imf_launch(job, "paraboloid_corners", over_items(1), surface, candidates, curves);
    static const int passes[] = {ALONG_ROWS, ALONG_COLUMNS, ALONG_ROWS,
                                 DOWN_RIGHT, DOWN_LEFT,     DOWN_RIGHT};
    for (size_t i = 0; i < sizeof passes / sizeof *passes; i++)
        slide_lines(job, surface, passes[i], curves);

    const imf_status status =
        imf_launch(job, "paraboloid_subtract", imf_over(dst), src, dst, surface, rise, plan.use);
    imf_release(job, surface);
    return status;
}
