#include "value_histograms.h"

#include "../common/find_extremes.h"
#include "../common/integers.h"

enum { SMALL_SLICE = 512 * 512, MOST_BINS_AT_ONCE = 1 << 23 };

bool counts_slices_together(const imf_image *image)
{
    return (int64_t)image->width * image->height <= SMALL_SLICE;
}

value_histograms one_histogram(const uint64_t *counts, imf_type type)
{
    return (value_histograms){.count = 1, .of_first = {counts, IMF_U64, value_count(type)}};
}

/* The bins span only the values that job->src uses, so that a GPU has little to send back. */
static bool open_list(const imf_job *job, int32_t slices, value_histograms *list)
{
    const sample_range used =
        job->src.type == IMF_U8 ? (sample_range){0, UINT8_MAX} : find_extremes(job, job->src);
    if (used.low > used.high)
        return false;
    const int bins = (int)(used.high - used.low) + 1;
    int32_t at_once = imf_min(slices, MOST_BINS_AT_ONCE / bins);
    if (list->most_at_once)
        at_once = imf_min(at_once, list->most_at_once);
    list->least = (int)used.low;
    list->on_device = imf_alloc(job, IMF_U32, bins, at_once, 1);
    list->on_host = imf_memory(job, sizeof *list->on_host * bins * at_once);
    list->of_first = (bin_counts){list->on_host, IMF_U32, bins};
    return list->on_host != NULL;
}

bool count_more_slices(const imf_job *job, region gray, value_histograms *list)
{
    const int32_t slices = gray.planes.depth;
    list->first += list->count;
    if (list->first == slices)
        return false;
    if (slices == 1) {
        *list = one_histogram(count_values(job, gray), gray.planes.type);
        return list->of_first.counts != NULL;
    }
    if (list->first == 0 && !open_list(job, slices, list))
        return false;

    imf_buffer counts = list->on_device;
    list->count = counts.height = imf_min(counts.height, slices - list->first);
    imf_fill(job, counts, 0);
    imf_launch(job, "count_plane_values", imf_over_size(1, 1, list->count),
               planes_from(gray.planes, list->first, list->count), gray.bounds,
               mask_or_dummy(job, gray.mask), gray.mask.data != NULL, counts, list->least);
    return imf_read(job, counts, list->on_host) == IMF_OK;
}
