#include "histograms.h"

#include "arrays.h"
#include "integers.h"
#include "volumes.h"

int bin_count(const sample_histogram *h)
{
    return h->type == IMF_F32 ? FLOAT_BINS : value_count(h->type);
}

static binning binning_of(const sample_histogram *h)
{
    if (h->type != IMF_F32)
        return (binning){.rule = BIN_EACH_VALUE};
    return (binning){{h->low, FLOAT_BINS / (h->high - h->low), 0, FLOAT_BINS - 1},
                     BIN_SCALED_FINITE};
}

sample_histogram region_histogram(const imf_job *job, region pixels)
{
    const region gray = gray_region(job, pixels);
    sample_histogram h = {.type = gray.planes.type};
    if (h.type == IMF_F32) {
        const sample_sums finite = sum_samples(job, gray, 0);
        h.low = finite.low;
        h.high = finite.high;
    }
    h.counts = count_bins(job, gray, binning_of(&h));
    return h;
}

/* Floats take a scan to find their extremes before they can be counted. */
static int scan_count(const imf_job *job)
{
    return job->in->type == IMF_F32 ? 2 : 1;
}

imf_status plan_stack_histogram(const imf_job *job, imf_plan *plan, sample_histogram *h)
{
    plan->scans = scan_count(job);
    const bool takes_many = plan->flags & IMF_PLAN_PLANE_BY_PLANE;
    if (takes_many && job->in->colors == 1 && !job->has_selection)
        plan->flags |= IMF_PLAN_JOINS_SLICES;
    h->type = job->in->type;
    h->counts = imf_memory(job, bin_count(h) * sizeof *h->counts);
    return h->counts ? IMF_OK : IMF_ERR_MEMORY;
}

bool ends_stack_histogram(const imf_job *job)
{
    return job->scan == scan_count(job) - 1 &&
           job->slice + job->src.depth / job->in->colors == imf_slice_count(job->in);
}

/* The gray samples of a call's slices. Several have no selection, and become one tall plane. */
static region scanned_region(const imf_job *job)
{
    imf_buffer planes = job->src;
    if (planes.depth == job->in->colors)
        return gray_region(job, selected_region(job));
    if (planes.stride != planes.pitch * planes.height) {
        planes = imf_alloc(job, planes.type, planes.width, planes.height, planes.depth);
        imf_copy(job, planes, job->src);
    }
    return whole_region(as_one_plane(planes));
}

imf_status scan_stack_histogram(const imf_job *job, sample_histogram *h)
{
    const region gray = scanned_region(job);
    const bool is_first = job->slice == 0;
    if (job->scan < scan_count(job) - 1) {
        const sample_sums finite = sum_samples(job, gray, 0);
        h->low = is_first ? finite.low : fmin(h->low, finite.low);
        h->high = is_first ? finite.high : fmax(h->high, finite.high);
        return IMF_OK;
    }

    const imf_buffer counts = imf_alloc_lasting(job, 0, IMF_U64, bin_count(h), 1, 1);
    if (is_first)
        imf_fill(job, counts, 0);
    const imf_status status = add_to_bins(job, gray, binning_of(h), counts);
    if (status != IMF_OK || !ends_stack_histogram(job))
        return status;
    return imf_read(job, counts, h->counts);
}
