#include "fit.h"

#include "seed.h"

#include <stdlib.h>

/* Waiting for a GPU takes as long as a step, so it runs a few steps ahead of the test for
 * convergence. Steps past the one that meets it are discarded. */
enum { GPU_STEPS_AHEAD = 7, GPU_SUM_COPIES = 16, GPU_SUM_CLUSTERS = 512 };

imf_status open_fit(const point_set *points, const point_set *stepped, fit *f)
{
    const imf_job *job = points->job;
    const bool gpu = job->device != IMF_DEVICE_CPU;
    const int k = points->model->k;
    *f = (fit){.points = points,
               .stepped = stepped,
               .k = k,
               .ahead = gpu ? GPU_STEPS_AHEAD : 1,
               .copies = gpu ? GPU_SUM_COPIES : 1};
    while (f->copies > 1 && f->copies * k > GPU_SUM_CLUSTERS)
        f->copies /= 2;

    f->clusters = imf_memory(job, k * sizeof *f->clusters);
    f->results = imf_memory(job, (uint64_t)(f->ahead + 1) * k * sizeof *f->results);
    f->coordinates = imf_memory(job, (uint64_t)AXES * k * sizeof *f->coordinates);
    if (!f->clusters || !f->results || !f->coordinates)
        return IMF_ERR_MEMORY;
    memset(f->clusters, 0, k * sizeof *f->clusters);
    f->history = imf_alloc(job, IMF_F32, k, AXES, f->ahead + 1);
    f->centers = imf_plane(f->history, 0);
    f->totals = imf_alloc(job, IMF_BYTES, k * (int)sizeof(cluster_totals), f->ahead, 1);
    f->sums = imf_alloc_array(job, IMF_U64, f->copies * k * CLUSTER_WORDS);
    return imf_fill(job, f->sums, 0);
}

static imf_buffer centers_after(const fit *f, int steps)
{
    return imf_plane(f->history, (f->current + steps) % f->history.depth);
}

static imf_buffer totals_of(const fit *f, int first_step, int steps)
{
    return imf_crop(f->totals, (imf_rect){0, first_step, f->totals.width, steps});
}

static void launch_step(const fit *f, const point_set *points, int step, point_space summed,
                        int same_colors)
{
    const imf_buffer centers = centers_after(f, step);
    imf_extent extent = over_points(points, f->k);
    extent.scratch_bytes += tile_sums_bytes(f->k);
    imf_launch(points->job, "kmeans_tally", extent, ASSIGNING(points, centers), summed, same_colors,
               f->sums, f->copies);
    imf_launch(points->job, "kmeans_update", imf_over_size(f->k, 1, 1), f->sums, f->copies,
               same_colors ? offset_axes(summed) : 0, centers, centers_after(f, step + 1),
               totals_of(f, step, 1));
}

static double total_error(const cluster_totals *totals, int k)
{
    double error = 0;
    for (int i = 0; i < k; i++)
        error += totals[i].error;
    return error;
}

static bool any_empty(const cluster_totals *totals, int k)
{
    for (int i = 0; i < k; i++)
        if (totals[i].pixels == 0)
            return true;
    return false;
}

/* With no tolerance, only centres that no longer move end the fit. */
static bool has_converged(const cluster_totals *before, const cluster_totals *now, int k,
                          double tolerance)
{
    const double error = total_error(now, k);
    if (tolerance > 0 && total_error(before, k) - error < tolerance * error)
        return true;
    for (int i = 0; i < k; i++)
        for (int axis = 0; axis < AXES; axis++)
            if ((float)before[i].mean[axis] != (float)now[i].mean[axis])
                return false;
    return true;
}

imf_status refine_fit(fit *f, int iterations, double tolerance)
{
    imf_status status = IMF_OK;
    const int k = f->k;
    bool comparable = false, converged = false;
    while (status == IMF_OK && f->steps < iterations && !converged && !f->exhausted) {
        const int launched = imf_min(f->ahead, iterations - f->steps);
        for (int step = 0; step < launched; step++)
            launch_step(f, f->stepped, step, f->stepped->space, true);
        status = imf_read(f->points->job, totals_of(f, 0, launched), f->results + k);
        if (status != IMF_OK)
            return status;

        int kept = 0;
        do {
            const cluster_totals *now = f->results + ++kept * k;
            const bool full = !any_empty(now, k);
            converged = comparable && full && has_converged(now - k, now, k, tolerance);
            comparable = full;
        } while (kept < launched && comparable && !converged);
        memcpy(f->results, f->results + kept * k, k * sizeof *f->results);
        f->steps += kept;
        f->centers = centers_after(f, kept);
        f->current = (f->current + kept) % f->history.depth;
        if (!comparable)
            status = reseed(f->stepped, f->centers, &f->exhausted);
    }
    return status;
}

static imf_status read_centers(fit *f)
{
    const imf_status status = imf_read(f->points->job, f->centers, f->coordinates);
    for (int i = 0; status == IMF_OK && i < f->k; i++)
        for (int axis = 0; axis < AXES; axis++)
            f->clusters[i].center[axis] = f->coordinates[axis * f->k + i];
    return status;
}

static void write_centers(const fit *f)
{
    for (int i = 0; i < f->k; i++)
        for (int axis = 0; axis < AXES; axis++)
            f->coordinates[axis * f->k + i] = f->clusters[i].center[axis];
    imf_write(f->points->job, f->centers, f->coordinates);
}

static int by_center(const void *left, const void *right)
{
    const cluster *a = left, *b = right;
    for (int axis = 0; axis < AXES; axis++)
        if (a->center[axis] != b->center[axis])
            return a->center[axis] < b->center[axis] ? -1 : 1;
    return a->number - b->number;
}

/* A pixel midway between two centres joins the first. Sorting the centres makes that depend on
 * them alone, so that a saved fit gives the same labels. */
static imf_status measure_clusters(fit *f)
{
    /* Only the table has positions, which a list of colours lacks. */
    const bool located = f->points->job->wants & IMF_WANT_TABLE;
    const point_set *points = located ? f->points : f->stepped;
    qsort(f->clusters, f->k, sizeof *f->clusters, by_center);
    write_centers(f);

    point_space summed = points->space;
    summed.metric.axes |= located ? AXES_POSITION : 0;
    summed.scale = points->sample_scale;
    launch_step(f, points, 0, summed, points->same_colors);
    const imf_status status = imf_read(points->job, totals_of(f, 0, 1), f->results);
    for (int i = 0; status == IMF_OK && i < f->k; i++) {
        cluster *c = &f->clusters[i];
        c->pixels = f->results[i].pixels;
        c->error = f->results[i].error * points->error_unit;
        for (int axis = 0; axis < AXES; axis++)
            c->mean[axis] = f->results[i].mean[axis] / (axis < COLOR_AXES ? summed.scale : 1);
    }
    return status;
}

/* Luma, by Rec. 601. A gray image has only the first term. */
static double brightness(const cluster *c)
{
    return 0.299 * c->mean[0] + 0.587 * c->mean[1] + 0.114 * c->mean[2];
}

static void number_dark_to_light(fit *f)
{
    for (int i = 0; i < f->k; i++) {
        cluster *c = &f->clusters[i];
        if (c->pixels == 0)
            continue;
        const double own = brightness(c);
        c->number = 1;
        for (int j = 0; j < f->k; j++) {
            const double other = brightness(&f->clusters[j]);
            c->number += f->clusters[j].pixels > 0 && (other < own || (other == own && j < i));
        }
        f->numbered++;
    }
}

imf_status conclude_fit(fit *f)
{
    for (;;) {
        imf_status status = read_centers(f);
        if (status != IMF_OK)
            return status;
        status = measure_clusters(f);
        if (status != IMF_OK)
            return status;
        if (f->exhausted || !any_empty(f->results, f->k))
            break;
        /* The loop ends, since a reseeded centre never loses the pixel it lies on. */
        for (int i = 0; i < f->k; i++)
            if (f->clusters[i].pixels == 0)
                f->clusters[i].center[0] = EMPTY_CENTER;
        write_centers(f);
        status = reseed(f->stepped, f->centers, &f->exhausted);
        if (status != IMF_OK)
            return status;
    }
    number_dark_to_light(f);
    return IMF_OK;
}

imf_status conclude_saved_fit(fit *f)
{
    const model *m = f->points->model;
    for (int i = 0; i < f->k; i++) {
        f->clusters[i].number = i + 1;
        for (int axis = 0; axis < AXES; axis++)
            f->clusters[i].center[axis] = point_coordinate(f->points, axis, m->centers[i][axis]);
    }
    f->numbered = f->k;
    return measure_clusters(f);
}
