#include "analysis.h"

#include "../common/label_images.h"
#include "columns.h"
#include "holes.h"

#include "particles/outline.h"
#include "particles/small_mask.h"

/* A GPU thread is many times slower than a core, so it leaves longer outlines to the host. */
enum { GPU_MOST_STEPS = 1 << 14 };

/* The first read of a small mask's results brings this many records, as quickly as it would one. */
enum { RECORDS_IN_FIRST_READ = 256 };

static bool is_small_and_simple(const imf_job *job, const analysis_request *request)
{
    return job->in->width * job->in->height <= SMALL_MASK_PIXELS && job->src.depth == 1 &&
           !job->selection_mask.data && !request->includes_holes &&
           !(request->stages & STAGE_WALKS);
}

static shape_sums *read_records(const imf_job *job, imf_buffer records, int32_t count)
{
    records.width = imf_min(records.width, count * (int32_t)sizeof(shape_sums));
    return host_view(job, records);
}

static imf_status analyze_small_mask(const imf_job *job, analysis *a)
{
    const int32_t width = job->in->width, height = job->in->height, words = words_in_row(width);
    const int32_t most_runs = (width + 1) / 2 * height,
                  most_objects = (width + 1) / 2 * ((height + 1) / 2);
    a->has_painted = a->request.may_paint;
    const small_mask_plan plan = {a->request.limits, a->request.traces_outlines,
                                  a->has_painted ? job->dst.type : 0};
    imf_buffer dst = a->has_painted ? job->dst : imf_alloc_array(job, IMF_U8, 1);
    dst.type = IMF_U8;

    a->selection_bits = a->bits = imf_alloc(job, IMF_U32, words + 2, height + 2, 1);
    a->found.earlier = imf_alloc_array(job, IMF_U32, words * height);
    a->found.runs = alloc_records(job, pixel_run, most_runs);
    const imf_buffer numbers = imf_alloc_array(job, IMF_U32, most_runs);
    const imf_buffer results = alloc_records(job, shape_sums, 1 + most_objects);
    const imf_status status =
        imf_launch(job, "analyze_small_mask", over_items(1), job->src, plan, a->bits,
                   a->found.earlier, a->found.runs, numbers, results, dst);
    shape_sums *records = read_records(job, results, RECORDS_IN_FIRST_READ);
    if (status != IMF_OK || !records)
        return job_status(job);

    small_mask_counts counts;
    memcpy(&counts, records, sizeof counts);
    if (1 + counts.objects > RECORDS_IN_FIRST_READ)
        records = read_records(job, results, 1 + counts.objects);
    if (!records)
        return job_status(job);
    a->found.runs.width = imf_max(counts.runs, 1) * (int32_t)sizeof(pixel_run);
    a->found.run_count = counts.runs;
    a->found.object_count = counts.objects;
    a->all_shapes = records + 1;
    return IMF_OK;
}

imf_status find_particles(const imf_job *job, analysis_request request, analysis *a)
{
    *a = (analysis){.request = request};
    if (is_small_and_simple(job, &request))
        return analyze_small_mask(job, a);

    a->selection_bits = a->bits = pack_foreground(job, job->src, job->selection);
    if (job->selection_mask.data) {
        a->selection_bits = pack_foreground(job, job->selection_mask, job->selection);
        imf_launch(job, "intersect_bits", imf_over(a->bits), a->bits, a->selection_bits);
    }
    if (request.includes_holes)
        include_holes(job, a->bits);
    const imf_status status = find_objects(job, a->bits, CONNECT_SIDES_AND_CORNERS, &a->found);
    if (job->src.depth > 1)
        a->planes = imf_memory(job, sizeof *a->planes * a->found.object_count);
    if (status != IMF_OK || !(request.stages & STAGE_WALKS))
        return status;
    return group_runs(job, &a->found);
}

static bool tests_shape(const imf_job *job, const analysis *a)
{
    return a->request.limits.exclude_edges && job->selection_mask.data;
}

typedef struct host_tracing {
    shape_sums *shapes;
    traced_mask mask;
} host_tracing;

static void trace_on_host(void *context, int64_t index, int32_t thread)
{
    (void)thread;
    const host_tracing *tracing = context;
    if (!tracing->shapes[index].outline.is_traced)
        trace_outline(&tracing->shapes[index], tracing->mask, UINT32_MAX);
}

static imf_src_u32 download_bits(const imf_job *job, imf_buffer bits)
{
    return (imf_src_u32){.data = host_view(job, bits), .pitch = sizeof(uint32_t) * bits.width};
}

static imf_status trace_longest_outlines(const imf_job *job, const analysis *a)
{
    int32_t traced = 0;
    while (traced < a->part.count && a->part.shapes[traced].outline.is_traced)
        traced++;
    if (traced == a->part.count)
        return IMF_OK;
    host_tracing tracing = {
        a->part.shapes, {.bits = download_bits(job, a->bits), .tests_shape = tests_shape(job, a)}};
    if (tracing.mask.tests_shape)
        tracing.mask.shape = download_bits(job, a->selection_bits);
    /* If a download failed, so does this, without calling the task. */
    return imf_parallel(job, a->part.count, trace_on_host, &tracing);
}

/* Moves the shapes at hand from the tall mask into their own planes. */
static void unstack_shapes(const imf_job *job, const analysis *a)
{
    for (int32_t i = 0; i < a->part.count; i++)
        a->planes[a->part.first + i] = unstack_shape(job, &a->part.shapes[i]);
}

imf_status measure_next_particles(const imf_job *job, analysis *a, const measured_image *source)
{
    portion *part = &a->part;
    if (a->all_shapes) {
        const int32_t first = part->first + part->count;
        *part = (portion){
            .first = first, .count = a->found.object_count - first, .shapes = a->all_shapes};
        return IMF_OK;
    }
    if (!next_portion(job, &a->found, part))
        return IMF_OK;

    const uint32_t most_steps = job->device == IMF_DEVICE_CPU ? UINT32_MAX : GPU_MOST_STEPS;
    if (a->request.traces_outlines)
        imf_launch(job, "trace_outlines", over_items(part->count), a->found.runs,
                   part->shape_records, a->bits, a->selection_bits, (int)tests_shape(job, a),
                   most_steps);
    imf_status status = finish_portion(job, &a->found, source, a->request.stages, part);
    if (status == IMF_OK && a->request.traces_outlines)
        status = trace_longest_outlines(job, a);
    if (status == IMF_OK && a->planes)
        unstack_shapes(job, a);
    return status;
}
