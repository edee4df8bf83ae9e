/* A limit is the bin of the sample that has all the saturated ones beyond it, so it takes a search
 * for that rank, and no histogram. */
#include "slice_limits.h"

#include "../common/arrays.h"
#include "../common/ranked_samples.h"

/* Planes of integers all have as many samples as the selection. */
static uint64_t count_selected(const imf_job *job, region gray)
{
    if (!gray.mask.data)
        return (uint64_t)gray.bounds.width * gray.bounds.height;
    gray.planes = imf_plane(gray.planes, 0);
    return (uint64_t)sum_samples(job, gray, 0).count;
}

static contrast_limits limits_of_floats(ranked_pair ends, sample_sums finite)
{
    const sample_histogram h = {.type = IMF_F32, .low = finite.low, .high = finite.high};
    const scaling line = binning_of(&h).line;
    return limits_at_bins(&h, (int)scaled(ends.samples[0], line),
                          (int)scaled(ends.samples[1], line));
}

static imf_status search_limits(const imf_job *job, double saturated, contrast_limits *limits)
{
    const region gray = selected_gray(job);
    const bool is_float = gray.planes.type == IMF_F32;
    const sample_sums *finite = is_float ? sum_planes(job, gray, 0) : NULL;
    const uint64_t selected = is_float ? 0 : count_selected(job, gray);
    ranked_pair *ends = imf_memory(job, gray.planes.depth * sizeof *ends);
    if (!ends)
        return job_status(job);
    for (int32_t z = 0; z < gray.planes.depth; z++) {
        const uint64_t count = finite ? (uint64_t)finite[z].count : selected;
        const uint64_t beyond = saturated_at_each_end(count, saturated);
        ends[z] = (ranked_pair){.ranks = {beyond, count - 1 - beyond}};
    }
    const imf_status status = find_ranked_samples(job, gray, ends);
    for (int32_t z = 0; z < gray.planes.depth && status == IMF_OK; z++) {
        const float low = ends[z].samples[0], high = ends[z].samples[1];
        limits[z] = finite ? limits_of_floats(ends[z], finite[z])
                           : (contrast_limits){low < high, low, high};
    }
    return status;
}

const contrast_limits *find_limits_of_slices(const imf_job *job, double saturated)
{
    contrast_limits *limits = imf_memory(job, job->slices.count * sizeof *limits);
    if (!limits)
        return NULL;
    if (job->slices.count > 1)
        return search_limits(job, saturated, limits) == IMF_OK ? limits : NULL;
    *limits = find_contrast_limits(job, selected_region(job), saturated);
    return limits;
}
