/* Finds the objects, and gathers their sums and outlines. */
#include "particles.h"

#include "common/runs.h"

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

static imf_status trace_outlines(const imf_job *job, const particle_set *set, portion *part)
{
    const int32_t count = part->count;
    const int tests_shape = excludes_by_shape(job);
    const uint32_t most_steps =
        job->device == IMF_DEVICE_CPU ? UINT32_MAX : LONGEST_OUTLINE_FOR_A_GPU;
    part->outline_records = alloc_records(job, outline, count);
    imf_launch(job, "trace_outlines", over_items(count), set->found.runs, part->shape_records,
               set->bits, set->selection_bits, tests_shape, most_steps, part->outline_records);
    outline *outlines = host_view(job, part->outline_records);
    if (!outlines)
        return IMF_ERR_MEMORY;
    part->outlines = outlines;

    int32_t finished = 0;
    while (finished < count && outlines[finished].is_traced)
        finished++;
    if (finished == count)
        return IMF_OK;
    host_tracing tracing = {outlines, download_bits(job, set->bits), .tests_shape = tests_shape};
    tracing.shape = tests_shape ? download_bits(job, set->selection_bits) : tracing.bits;
    if (!tracing.bits.data || !tracing.shape.data)
        return IMF_ERR_MEMORY;
    return imf_parallel(job, count, finish_outline, &tracing);
}

imf_status measure_portion(const imf_job *job, const particle_set *set, portion *part)
{
    const labels *found = &set->found;
    part->shape_records = alloc_records(job, shape_sums, part->count);
    imf_fill(job, part->shape_records, 0);
    imf_launch(job, "sum_shapes", over_batches(job, found), found->runs, found->run_count,
               runs_in_batch(job), (uint32_t)part->first, (uint32_t)part->count,
               part->shape_records);
    const bool needs_outlines = job->wants & IMF_WANT_TABLE || excludes_by_shape(job);
    const imf_status status = needs_outlines ? trace_outlines(job, set, part) : IMF_OK;
    part->shapes = host_view(job, part->shape_records);
    return part->shapes ? status : IMF_ERR_MEMORY;
}

static imf_status add_up_runs(const imf_job *job, const labels *found, imf_buffer run_sums,
                              intensity_sums *sums)
{
    const pixel_run *runs = host_view(job, found->runs);
    const double *parts = host_view(job, run_sums);
    if (!runs || !parts)
        return IMF_ERR_MEMORY;
    for (int32_t i = 0; i < found->run_count; i++)
        sums[runs[i].object].float_sum += parts[i];
    imf_release(job, run_sums);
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
    const imf_buffer records = alloc_records(job, intensity_sums, found->object_count);
    const imf_buffer run_sums = imf_alloc_array(job, IMF_F64, is_float ? found->run_count : 1);
    imf_fill(job, records, 0);
    imf_launch(job, "sum_intensities", over_batches(job, found), found->runs, found->run_count,
               runs_in_batch(job), image, records, run_sums);
    intensity_sums *sums = host_view(job, records);
    if (!sums)
        return IMF_ERR_MEMORY;
    set->intensities = sums;
    return is_float ? add_up_runs(job, found, run_sums, sums) : IMF_OK;
}

imf_status find_particles(const imf_job *job, particle_set *set)
{
    const particles_params *p = job->params;
    set->selection_bits = set->bits = pack_foreground(job, job->src, job->selection);
    if (job->selection_mask.data) {
        set->selection_bits = pack_foreground(job, job->selection_mask, job->selection);
        imf_launch(job, "intersect_bits", imf_over(set->bits), set->bits, set->selection_bits);
    }
    const imf_status status = find_objects(job, set->bits, CONNECT_SIDES_AND_CORNERS, &set->found);
    if (status != IMF_OK || set->found.object_count == 0 || !p->redirect)
        return status;
    return sum_intensities(job, set, p->redirect);
}
