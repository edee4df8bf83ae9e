#include "seed.h"

#include "kmeans/random.h"

enum { MIN_SAMPLE = 8192, SAMPLE_PER_CLUSTER = 256, SEARCH_STEPS = 30 };

static void draw(const point_set *points, draw_plan plan, imf_buffer drawn)
{
    imf_launch(points->job, "kmeans_draw", imf_over_size(drawn.width, 1, 1), points->image,
               points->mask, points->space, points->before, plan, drawn);
}

void seed_evenly(const point_set *points, imf_buffer centers)
{
    draw(points, (draw_plan){.total = points->count}, centers);
}

int sample_size(int64_t pixels, int k)
{
    const int size = imf_clamp(k * SAMPLE_PER_CLUSTER, MIN_SAMPLE, MAX_SAMPLE);
    /* A tiny image is drawn a few times over, so that its pixels weigh about the same. */
    const int64_t ample = 4 * pixels;
    return ample < size ? divide_up((int)ample, BATCH) * BATCH : size;
}

void seed_by_restarts(const point_set *points, int restarts, uint64_t seed, imf_buffer centers)
{
    const imf_job *job = points->job;
    const int k = centers.width, size = sample_size(points->count, k);
    const imf_buffer sample = imf_alloc(job, IMF_F32, size, AXES, 1);
    const imf_buffer grid = alloc_records(job, sample_grid, 1);
    draw(points, (draw_plan){points->count, random_at(seed, 0), true}, sample);
    imf_launch(job, "kmeans_snap", imf_over_size(1, 1, 1), sample, points->space.metric, grid);

    const imf_buffer work = imf_alloc(job, IMF_F32, size, restarts, 1);
    const imf_buffer found = imf_alloc(job, IMF_F32, k, AXES, restarts);
    const imf_buffer errors = imf_alloc_array(job, IMF_F32, restarts);
    imf_extent extent = imf_over_size(1, 1, restarts);
    extent.shared_bytes = extent.scratch_bytes = search_bytes(k);
    imf_launch(job, "kmeans_search", extent, sample, points->space.metric.axes, random_at(seed, 1),
               (int)SEARCH_STEPS, work, found, errors);
    imf_launch(job, "kmeans_choose", imf_over(centers), found, errors, grid, centers);
}

imf_status reseed(const point_set *points, imf_buffer centers, bool *exhausted)
{
    const imf_job *job = points->job;
    const imf_buffer far_points = alloc_records(job, far_point, points->patches);
    const imf_buffer outcome = alloc_records(job, reseed_result, 1);
    imf_fill(job, far_points, 0);

    /* A patch offers one point to a round, so a second round may find more. */
    reseed_result round = {0};
    imf_status status;
    do {
        imf_launch(job, "kmeans_find_far_points", over_points(points, centers.width),
                   ASSIGNING(points, centers), far_points);
        imf_launch(job, "kmeans_reseed", imf_over_size(1, 1, 1), far_points, points->patches,
                   points->space.metric, centers, outcome);
        status = imf_read(job, outcome, &round);
    } while (status == IMF_OK && round.moved && round.still_empty);
    *exhausted = round.still_empty > 0;
    imf_release(job, far_points);
    imf_release(job, outcome);
    return status;
}
