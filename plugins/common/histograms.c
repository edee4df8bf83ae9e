#include "histograms.h"

#include "arrays.h"
#include "integers.h"
#include "volumes.h"

int bin_count(const sample_histogram *h)
{
    return h->type == IMF_F32 ? FLOAT_BINS : value_count(h->type);
}

binning binning_of(const sample_histogram *h)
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
    plan->flags |= IMF_PLAN_JOINS_SLICES;
    h->type = job->in->type;
    h->counts = imf_memory(job, bin_count(h) * sizeof *h->counts);
    return h->counts ? IMF_OK : IMF_ERR_MEMORY;
}

bool ends_stack_histogram(const imf_job *job)
{
    return job->scan == scan_count(job) - 1 &&
           job->slice + job->slices.count == imf_slice_count(job->in);
}

/* Makes one tall plane of several, down which the selection is repeated. */
static region as_one_region(const imf_job *job, region gray)
{
    imf_buffer planes = gray.planes;
    if (planes.depth == 1)
        return gray;
    if (planes.stride != planes.pitch * planes.height) {
        planes = imf_alloc(job, planes.type, planes.width, planes.height, planes.depth);
        imf_copy(job, planes, gray.planes);
    }
    region tall = whole_region(as_one_plane(planes));
    if (job->has_selection)
        tall.mask = selection_as_mask(job);
    return tall;
}

static imf_status widen_range(const imf_job *job, region gray, sample_histogram *h)
{
    const sample_sums *finite = sum_planes(job, gray, 0);
    if (!finite)
        return IMF_ERR_MEMORY;
    for (int32_t z = 0; z < gray.planes.depth; z++) {
        const bool is_first = job->slice + z == 0;
        h->low = is_first ? finite[z].low : fmin(h->low, finite[z].low);
        h->high = is_first ? finite[z].high : fmax(h->high, finite[z].high);
    }
    return IMF_OK;
}

imf_status scan_stack_histogram(const imf_job *job, sample_histogram *h)
{
    const region gray = selected_gray(job);
    if (job->scan < scan_count(job) - 1)
        return widen_range(job, gray, h);

    const imf_buffer counts = imf_alloc_lasting(job, 0, IMF_U64, bin_count(h), 1, 1);
    if (job->slice == 0)
        imf_fill(job, counts, 0);
    const imf_status status = add_to_bins(job, as_one_region(job, gray), binning_of(h), counts);
    if (status != IMF_OK || !ends_stack_histogram(job))
        return status;
    return imf_read(job, counts, h->counts);
}
