#include "portions.h"

#include "columns.h"
#include "large_moments.h"
#include "run_batches.h"

#include "common/map.h"
#include "common/rounding.h"

/* Each portion takes a pass over all the runs, so portions grow with the image. */
enum { PIXELS_PER_HELD_OBJECT = 64, MIN_PORTION = 1 << 16 };

/* A GPU thread needs a few milliseconds for an object of this size, as long as the host needs to
 * fetch the runs or the image. */
enum { GPU_MOST_RUNS = 1 << 12, GPU_MOST_PIXELS = 1 << 17 };

/* The moments of a larger object may be worth sharing among the host's threads. */
enum { CORE_MOST_PIXELS = 1 << 19 };

/* About as many threads as a large GPU runs at once. */
enum { GPU_THREADS = 1 << 18, GPU_WARP = 32 };

bool next_portion(const imf_job *job, const object_runs *objects, portion *part)
{
    imf_release(job, part->shape_records);
    imf_release(job, part->detail_records);
    const int32_t in_plane = job->in->width * job->in->height / PIXELS_PER_HELD_OBJECT;
    const int32_t most = imf_max(in_plane * job->src.depth, MIN_PORTION);
    const int32_t first = part->first + part->count;
    *part = (portion){.first = first, .count = imf_min(most, objects->object_count - first)};
    if (part->count == 0)
        return false;

    part->shape_records = alloc_zeroed_records(job, shape_sums, part->count);
    const object_range range = {(uint32_t)part->first, (uint32_t)part->count};
    if (objects->run_count > 0)
        imf_launch(job, "sum_shapes", over_batches(job, objects), objects->runs, objects->run_count,
                   runs_in_batch(job), range, part->shape_records);
    return true;
}

static walk_plan plan_walks(const imf_job *job, const measured_image *source, uint32_t stages)
{
    const bool on_gpu = job->device != IMF_DEVICE_CPU;
    const uint32_t most_pixels = on_gpu ? GPU_MOST_PIXELS : CORE_MOST_PIXELS;
    return (walk_plan){
        .pixel_width = source->image->pixel_width,
        .pixel_height = source->image->pixel_height,
        .wanted = (stages & STAGE_SPREAD ? 1 << WALK_SPREAD : 0) |
                  (stages & STAGE_HULL ? 1 << WALK_HULL : 0) |
                  (stages & STAGE_LOOPS ? 1 << WALK_LOOPS : 0),
        .most_runs = on_gpu ? GPU_MOST_RUNS : UINT32_MAX,
        .most_pixels = stages & STAGE_MOMENTS ? most_pixels : UINT32_MAX,
        .zero = (float)source->zero,
        .height = job->in->height,
    };
}

static int64_t hull_vertices(const object_runs *objects, const portion *part, uint32_t stages)
{
    if (!(stages & STAGE_HULL))
        return 1;
    return 2 * (int64_t)objects->run_count + HULL_EXTRA_VERTICES * part->count;
}

static int64_t boundary_edges(const object_runs *objects, uint32_t stages)
{
    return stages & STAGE_LOOPS ? 2 * (int64_t)objects->run_count : 1;
}

static void launch_walks(const imf_job *job, const object_runs *objects,
                         const measured_image *source, uint32_t stages, const portion *part)
{
    int spacing = job->device == IMF_DEVICE_CPU ? 1 : GPU_WARP;
    while (spacing > 1 && part->count > GPU_THREADS / spacing)
        spacing /= 2;
    const walk_plan plan = plan_walks(job, source, stages);
    const imf_buffer details =
        part->detail_records.data ? part->detail_records : alloc_records(job, object_details, 1);
    if (stages & STAGE_MOMENTS)
        imf_launch(job, "sum_value_moments", over_items(part->count * spacing), objects->runs,
                   part->shape_records, details, source->weights, plan, spacing);
    if (!plan.wanted)
        return;
    const imf_buffer hulls = alloc_records(job, vertex, hull_vertices(objects, part, stages));
    const imf_buffer edges = alloc_records(job, boundary_edge, boundary_edges(objects, stages));
    const int32_t blocks =
        divide_up(part->count * spacing, job->device == IMF_DEVICE_CPU ? 1 : WALK_THREADS);
    imf_launch(job, "walk_objects", imf_over_size(blocks, 1, WALK_KINDS), objects->runs,
               part->shape_records, details, hulls, edges, plan, part->count, spacing);
    imf_release(job, hulls);
    imf_release(job, edges);
}

typedef struct host_walks {
    walk_memory memory;
    walk_plan plan;
    imf_src weights;     /* no data unless moments are needed */
    int64_t most_pixels; /* of an object whose moments one thread takes */
} host_walks;

/* Each object has a task for each kind of walk, and one for its moments. */
enum { TASKS_FOR_AN_OBJECT = WALK_KINDS + 1 };

static void walk_on_host(void *context, int64_t index, int32_t thread)
{
    (void)thread;
    const host_walks *walks = context;
    const int record = (int)(index / TASKS_FOR_AN_OBJECT),
              task = (int)(index % TASKS_FOR_AN_OBJECT);
    const shape_sums *shape = &walks->memory.shapes[record];
    if (!is_left_to_host(shape, walks->plan))
        return;
    if (task < WALK_KINDS)
        walk_object(walks->memory, walks->plan, record, task, NULL);
    else if (walks->weights.data && shape->pixels <= walks->most_pixels)
        walks->memory.details[record].values =
            sum_moments(walks->memory.runs, shape, walks->weights, walks->plan.zero);
}

static imf_src planes_on_host(const imf_job *job, imf_buffer planes)
{
    imf_src copy = PLANES_AS(planes.type, planes);
    if (job->device != IMF_DEVICE_CPU) {
        copy.data = host_view(job, planes);
        copy.pitch = (int64_t)planes.width * imf_type_size(planes.type);
        copy.stride = copy.pitch * planes.height;
    }
    return copy;
}

/* All the threads take an object that would keep one of them busy long after the others. */
static int64_t most_pixels_for_a_thread(const imf_job *job, const portion *part)
{
    int64_t total = 0;
    for (int32_t i = 0; i < part->count; i++)
        total += part->shapes[i].pixels;
    const int64_t share = total * LARGE_MOMENTS_WORK / job->threads;
    return share > CORE_MOST_PIXELS ? share : CORE_MOST_PIXELS;
}

static imf_status walk_largest_objects(const imf_job *job, const object_runs *objects,
                                       const measured_image *source, uint32_t stages,
                                       const portion *part)
{
    host_walks walks = {.plan = plan_walks(job, source, stages)};
    int32_t done = 0;
    while (done < part->count && !is_left_to_host(&part->shapes[done], walks.plan))
        done++;
    if (done == part->count)
        return IMF_OK;

    if (stages & STAGE_MOMENTS)
        walks.weights = planes_on_host(job, source->weights);
    walks.memory = (walk_memory){
        .runs = host_view(job, objects->runs),
        .shapes = part->shapes,
        .details = part->details,
        .hulls = imf_memory(job, sizeof(vertex) * hull_vertices(objects, part, stages)),
        .edges = imf_memory(job, sizeof(boundary_edge) * boundary_edges(objects, stages)),
    };
    walks.most_pixels = most_pixels_for_a_thread(job, part);
    /* If any of that failed, so does this, without calling the task. */
    const imf_status status =
        imf_parallel(job, (int64_t)part->count * TASKS_FOR_AN_OBJECT, walk_on_host, &walks);
    if (status != IMF_OK || !walks.weights.data)
        return status;
    for (int32_t i = 0; i < part->count; i++)
        if (part->shapes[i].pixels > walks.most_pixels)
            part->details[i].values = sum_large_moments(job, walks.memory.runs, &part->shapes[i],
                                                        walks.weights, walks.plan.zero);
    return job_status(job);
}

imf_status finish_portion(const imf_job *job, const object_runs *objects,
                          const measured_image *source, uint32_t stages, portion *part)
{
    if (stages & STAGE_WALKS & ~STAGE_LOOPS) {
        part->detail_records = alloc_zeroed_records(job, object_details, part->count);
    }
    const bool walks = stages & STAGE_WALKS && objects->run_count > 0;
    if (walks)
        launch_walks(job, objects, source, stages, part);

    part->shapes = host_view(job, part->shape_records);
    if (part->detail_records.data)
        part->details = host_view(job, part->detail_records);
    const imf_status status = job_status(job);
    if (status != IMF_OK || !walks)
        return status;
    return walk_largest_objects(job, objects, source, stages, part);
}

int32_t unstack_shape(const imf_job *job, shape_sums *shape)
{
    const int32_t plane = plane_of_row(bounds_of(shape).y, job->in->height);
    const uint32_t top = top_of_plane(plane, job->in->height);
    shape->sum_y -= (uint64_t)top * shape->pixels;
    shape->not_top += top;
    shape->bottom -= top;
    return plane;
}

/* Copies the portion's runs on a CPU, and numbers its objects from 0. */
static object_runs runs_of_portion(const imf_job *job, const object_runs *objects,
                                   const portion *part)
{
    object_runs own = {.object_count = part->count};
    for (int32_t i = 0; i < part->count; i++)
        own.run_count += (int32_t)part->shapes[i].runs;
    own.runs = alloc_records(job, pixel_run, own.run_count);
    const pixel_run *from = objects->runs.data;
    pixel_run *to = own.runs.data;
    for (int32_t copied = 0; to && copied < own.run_count; from++) {
        to[copied] = *from;
        to[copied].object -= part->first;
        copied += to[copied].object < (uint32_t)part->count;
    }
    return own;
}

imf_status measure_portion_values(const imf_job *job, const object_runs *objects,
                                  const portion *part, uint32_t stages, object_values *values)
{
    if (job->device != IMF_DEVICE_CPU || part->count == objects->object_count)
        return part->first ? IMF_OK : measure_values(job, objects, values->source, stages, values);

    release_values(job, values);
    const object_runs own = runs_of_portion(job, objects, part);
    const imf_status status = measure_values(job, &own, values->source, stages, values);
    values->first = part->first;
    imf_release(job, own.runs);
    return status;
}
