/* Finds the objects, and gathers their sums and outlines. */
#include "particles.h"

#include "labels/runs.h"

/* A GPU thread takes a step many times slower than a core, and leaves longer outlines to one. */
enum { LONGEST_OUTLINE_FOR_A_GPU = 1 << 14 };

static int runs_in_batch(const imf_job *job)
{
    return job->device == IMF_DEVICE_CPU ? 64 : 4;
}

static imf_extent over_batches(const imf_job *job, const labels *found)
{
    return over_items((found->run_count - 1) / runs_in_batch(job) + 1);
}

typedef struct host_tracing {
    outline *outlines;
    imf_src_u32 bits, shape;
    bool tests_shape;
} host_tracing;

static void finish_outline(void *context, int64_t index, int32_t thread)
{
    (void)thread;
    const host_tracing *tracing = context;
    if (!tracing->outlines[index].is_traced)
        trace_outline(&tracing->outlines[index], tracing->bits, tracing->shape,
                      tracing->tests_shape, UINT32_MAX);
}

static imf_src_u32 download_bits(const imf_job *job, imf_buffer bits)
{
    return (imf_src_u32){.data = host_view(job, bits), .pitch = sizeof(uint32_t) * bits.width};
}

static imf_status trace_outlines(const imf_job *job, particle_set *set, imf_buffer shapes,
                                 imf_buffer selection)
{
    const int32_t count = set->found.object_count;
    const imf_buffer traced = alloc_records(job, outline, count);
    const int tests_shape = excludes_by_shape(job);
    const uint32_t most_steps =
        job->device == IMF_DEVICE_CPU ? UINT32_MAX : LONGEST_OUTLINE_FOR_A_GPU;
    imf_launch(job, "trace_outlines", over_items(count), set->found.runs, shapes, set->bits,
               selection, tests_shape, most_steps, traced);
    outline *outlines = host_view(job, traced);
    if (!outlines)
        return IMF_ERR_MEMORY;
    set->outlines = outlines;

    int32_t finished = 0;
    while (finished < count && outlines[finished].is_traced)
        finished++;
    if (finished == count)
        return IMF_OK;
    host_tracing tracing = {outlines, download_bits(job, set->bits), .tests_shape = tests_shape};
    tracing.shape = tests_shape ? download_bits(job, selection) : tracing.bits;
    if (!tracing.bits.data || !tracing.shape.data)
        return IMF_ERR_MEMORY;
    return imf_parallel(job, count, finish_outline, &tracing);
}

static imf_status add_up_runs(const imf_job *job, particle_set *set, imf_buffer run_sums)
{
    const pixel_run *runs = host_view(job, set->found.runs);
    const double *parts = host_view(job, run_sums);
    double *sums = imf_memory(job, sizeof(double) * set->found.object_count);
    if (!runs || !parts || !sums)
        return IMF_ERR_MEMORY;
    memset(sums, 0, sizeof(double) * set->found.object_count);
    for (int32_t i = 0; i < set->found.run_count; i++)
        sums[runs[i].object] += parts[i];
    set->float_sums = sums;
    return IMF_OK;
}

static imf_status sum_intensities(const imf_job *job, particle_set *set, const imf_image *redirect)
{
    const labels *found = &set->found;
    imf_buffer image;
    const imf_status status = imf_fetch(job, redirect, job->slice, &image, NULL);
    if (status != IMF_OK)
        return status;
    const bool is_float = redirect->type == IMF_F32;
    const imf_buffer sums = alloc_records(job, intensity_sums, found->object_count);
    const imf_buffer run_sums = imf_alloc_array(job, IMF_F64, is_float ? found->run_count : 1);
    imf_fill(job, sums, 0);
    imf_launch(job, "sum_intensities", over_batches(job, found), found->runs, found->run_count,
               runs_in_batch(job), image, sums, run_sums);
    set->intensities = host_view(job, sums);
    if (!set->intensities)
        return IMF_ERR_MEMORY;
    return is_float ? add_up_runs(job, set, run_sums) : IMF_OK;
}

imf_status measure_particles(const imf_job *job, particle_set *set)
{
    const particles_params *p = job->params;
    const labels *found = &set->found;
    imf_buffer selection = set->bits = pack_foreground(job, job->src, job->selection);
    if (job->selection_mask.data) {
        selection = pack_foreground(job, job->selection_mask, job->selection);
        imf_launch(job, "intersect_bits", imf_over(set->bits), set->bits, selection);
    }
    imf_status status = find_objects(job, set->bits, CONNECT_SIDES_AND_CORNERS, &set->found);
    if (status != IMF_OK || found->object_count == 0)
        return status;

    const imf_buffer shapes = alloc_records(job, shape_sums, found->object_count);
    imf_fill(job, shapes, 0);
    imf_launch(job, "sum_shapes", over_batches(job, found), found->runs, found->run_count,
               runs_in_batch(job), shapes);
    if (job->wants & IMF_WANT_TABLE || excludes_by_shape(job))
        status = trace_outlines(job, set, shapes, selection);
    set->shapes = host_view(job, shapes);
    if (!set->shapes)
        return IMF_ERR_MEMORY;
    return status == IMF_OK && p->redirect ? sum_intensities(job, set, p->redirect) : status;
}
