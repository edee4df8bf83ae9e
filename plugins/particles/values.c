#include "values.h"

#include "../common/histograms.h"
#include "../common/lookup.h"
#include "../common/ranked_samples.h"
#include "../common/sort.h"
#include "columns.h"
#include "run_batches.h"

static bool is_calibrated(const imf_image *image)
{
    return image->values && image->colors == 1;
}

measured_image prepare_image(const imf_job *job, const imf_image *image, imf_buffer planes,
                             uint32_t stages)
{
    const bool is_color = image->colors > 1;
    const imf_buffer samples = is_color ? gray_region(job, whole_region(planes)).planes : planes;
    measured_image source = {image, samples, samples, zero_sample(image), samples};
    if (is_calibrated(image)) {
        source.weights = source.values =
            imf_alloc(job, IMF_F32, planes.width, planes.height, samples.depth);
        source.zero = 0;
        look_up_values(job, image, samples, source.values);
    } else if (is_color && stages & STAGE_MOMENTS) {
        source.weights = imf_alloc(job, IMF_F32, planes.width, planes.height, 1);
        imf_launch(job, "unrounded_brightness", imf_over(samples), planes, source.weights, 0.0f);
    }
    return source;
}

static imf_status add_up_floats(const imf_job *job, const object_runs *objects, object_range range,
                                imf_buffer of_runs, intensity_sums *sums)
{
    const pixel_run *runs = host_view(job, objects->runs);
    const run_sums *parts = host_view(job, of_runs);
    if (!runs || !parts)
        return IMF_ERR_MEMORY;
    for (int32_t i = 0; i < objects->run_count; i++) {
        const uint32_t record = runs[i].object - range.first;
        if (record >= range.count)
            continue;
        sums[record].float_sum += parts[i].sum;
        sums[record].float_squares += parts[i].squares;
    }
    return IMF_OK;
}

/* Returns the sums in host memory, or NULL on failure. `*records` becomes those on the device. */
static const intensity_sums *sum_intensities(const imf_job *job, const object_runs *objects,
                                             object_range range, imf_buffer gray,
                                             imf_buffer *records)
{
    const bool has_floats = gray.type == IMF_F32 && objects->run_count > 0;
    const imf_buffer of_runs = alloc_records(job, run_sums, has_floats ? objects->run_count : 1);
    const int copies = copies_of_records(objects);
    *records = alloc_records(job, intensity_sums, (int64_t)range.count * copies);
    imf_status status = imf_fill(job, *records, 0);
    if (objects->run_count > 0)
        status = imf_launch(job, "sum_intensities", over_batches(job, objects), objects->runs,
                            objects->run_count, runs_in_batch(job), gray, range, copies, *records,
                            of_runs);
    *records = merge_copies(job, "merge_intensities", *records, range, copies);
    intensity_sums *sums = host_view(job, *records);
    if (status != IMF_OK || !sums)
        return NULL;
    if (has_floats && add_up_floats(job, objects, range, of_runs, sums) != IMF_OK)
        return NULL;
    imf_release(job, of_runs);
    return sums;
}

static imf_status sort_for_ranks(const imf_job *job, const object_runs *objects, imf_buffer samples,
                                 imf_buffer intensities, imf_buffer ranks)
{
    int32_t pixels = 0;
    const imf_buffer earlier = imf_alloc_array(job, IMF_U32, objects->run_count);
    imf_launch(job, "measure_run_lengths", over_items(objects->run_count), objects->runs, earlier);
    prefix_sums(job, earlier, &pixels);

    imf_buffer items = imf_alloc_array(job, IMF_U64, pixels);
    imf_launch(job, "list_samples", over_lanes(job, objects), objects->runs, earlier, samples,
               items);
    imf_release(job, earlier);

    const int key_bits = 8 * imf_type_size(samples.type) + bits_to_number(objects->object_count);
    items = sort_items(job, items, 0, key_bits);
    const imf_status status = imf_launch(job, "find_ranks", over_items(pixels), items, pixels,
                                         samples.type, intensities, ranks);
    imf_release(job, items);
    return status;
}

static rank_values ranks_of_counts(const uint64_t *counts, int lowest, int highest, uint32_t total)
{
    rank_values ranks = {0};
    uint64_t below = 0;
    for (int sample = lowest; sample <= highest && below < total; below += counts[sample++]) {
        const uint64_t mode = mode_of(counts[sample], (uint32_t)sample);
        ranks.mode = mode > ranks.mode ? mode : ranks.mode;
        if (below <= total / 2)
            ranks.median = (float)sample;
    }
    return ranks;
}

/* Returns whether counting all the image's samples a few times is quicker than sorting those of the
 * objects. */
static bool is_one_large_object(const object_runs *objects, const object_values *found)
{
    enum { COUNTED_PER_SORTED = 8 };
    const imf_buffer samples = found->source.samples;
    return objects->object_count == 1 && samples.depth == 1 &&
           found->of_samples->finite >
               (uint32_t)(samples.width * samples.height / COUNTED_PER_SORTED);
}

/* Finds the ranks of the only object from histograms. */
static void count_ranks(const imf_job *job, const object_runs *object, const object_values *found,
                        rank_values *ranks)
{
    region pixels = whole_region(found->source.samples);
    const uint32_t white = UINT8_MAX, count = found->of_samples->finite;
    pixels.mask = imf_alloc(job, IMF_U8, pixels.bounds.width, pixels.bounds.height, 1);
    imf_fill(job, pixels.mask, 0);
    paint_objects(job, object, imf_upload(job, IMF_U32, &white, 1), pixels.mask);

    const sample_histogram bins = {.type = pixels.planes.type,
                                   .low = extremes_low(found->of_samples->extremes),
                                   .high = extremes_high(found->of_samples->extremes)};
    const uint64_t *counts = count_bins(job, pixels, binning_of(&bins));
    if (counts)
        *ranks = ranks_of_counts(counts, 0, bin_count(&bins) - 1, count);
    if (counts && bins.type == IMF_F32) {
        ranked_pair middle = {.ranks = {(count - 1) / 2, count / 2}};
        find_ranked_samples(job, pixels, &middle);
        /* Adding 0 turns -0 into 0, as the sort's keys do. */
        ranks->median = median_between(middle.samples[0] + 0.0f, middle.samples[1] + 0.0f, count);
    }
    imf_release(job, pixels.mask);
}

imf_status sum_values(const imf_job *job, const object_runs *objects, object_range range,
                      measured_image source, object_values *found)
{
    *found = (object_values){.source = source};
    found->of_values = found->of_samples =
        sum_intensities(job, objects, range, source.samples, &found->sample_records);
    if (is_calibrated(source.image))
        found->of_values =
            sum_intensities(job, objects, range, source.values, &found->value_records);
    return found->of_samples && found->of_values ? IMF_OK : IMF_ERR_MEMORY;
}

void release_values(const imf_job *job, const object_values *values)
{
    imf_release(job, values->sample_records);
    imf_release(job, values->value_records);
    imf_release(job, values->rank_records);
}

imf_status measure_values(const imf_job *job, const object_runs *objects, measured_image source,
                          uint32_t stages, object_values *found)
{
    const object_range all = {0, (uint32_t)objects->object_count};
    if (sum_values(job, objects, all, source, found) != IMF_OK)
        return IMF_ERR_MEMORY;
    if (!(stages & STAGE_RANKS) || objects->run_count == 0)
        return IMF_OK;

    if (is_one_large_object(objects, found)) {
        rank_values *ranks = imf_memory(job, sizeof *ranks);
        if (ranks)
            count_ranks(job, objects, found, ranks);
        found->ranks = ranks;
        return job_status(job);
    }
    found->rank_records = alloc_zeroed_records(job, rank_values, objects->object_count);
    const imf_status status =
        sort_for_ranks(job, objects, source.samples, found->sample_records, found->rank_records);
    found->ranks = host_view(job, found->rank_records);
    return found->ranks ? status : IMF_ERR_MEMORY;
}

bool can_count_values(const imf_image *image)
{
    return image->type != IMF_F32 && !is_calibrated(image);
}

static intensity_sums sums_of_counts(const uint64_t *counts, int lowest, int highest)
{
    intensity_sums sums = {0};
    while (lowest <= highest && !counts[lowest])
        lowest++;
    while (lowest <= highest && !counts[highest])
        highest--;
    if (lowest <= highest)
        extremes_merge(sums.extremes, (float)lowest, (float)highest);
    for (int sample = lowest; sample <= highest; sample++) {
        sums.sum += counts[sample] * sample;
        sums.squares += counts[sample] * sample * sample;
        sums.finite += counts[sample];
        sums.non_zero += sample ? counts[sample] : 0;
    }
    return sums;
}

imf_status count_selected_values(const imf_job *job, measured_image source, int lowest, int highest,
                                 object_values *found)
{
    const uint64_t *counts =
        count_values(job, (region){source.samples, job->selection, job->selection_mask});
    intensity_sums *sums = imf_memory(job, sizeof *sums);
    rank_values *ranks = imf_memory(job, sizeof *ranks);
    if (!counts || !sums || !ranks)
        return IMF_ERR_MEMORY;
    *sums = sums_of_counts(counts, lowest, highest);
    *ranks = ranks_of_counts(counts, lowest, highest, sums->finite);
    *found =
        (object_values){.source = source, .of_samples = sums, .of_values = sums, .ranks = ranks};
    return IMF_OK;
}

static sample_sums sums_less_zero(const intensity_sums *sums, imf_type type, uint64_t zero)
{
    const uint64_t n = sums->finite;
    sample_sums result = {(double)n, sums->float_sum, sums->float_squares,
                          extremes_low(sums->extremes) - (double)zero,
                          extremes_high(sums->extremes) - (double)zero};
    if (type != IMF_F32) {
        result.sum = (double)(int64_t)(sums->sum - n * zero);
        result.squares = (double)(sums->squares + n * zero * zero - 2 * zero * sums->sum);
    }
    return result;
}

static double value_of_sample(const measured_image *source, uint32_t sample)
{
    if (is_calibrated(source->image))
        return source->image->values[sample];
    return (double)sample - source->zero;
}

/* ImageJ gives the middle of the bin, but its start if the bins happen to be 1 wide. */
static double float_mode(sample_sums sums, uint32_t bin)
{
    const double width = (sums.high - sums.low) / FLOAT_MODE_BINS;
    return sums.low + bin * width + (width == 1 ? 0 : width / 2);
}

value_summary values_of(const object_values *values, int32_t object)
{
    const measured_image *source = &values->source;
    const int32_t record = object - values->first;
    const intensity_sums *samples = &values->of_samples[record];
    value_summary summary = {
        .sums = sums_less_zero(&values->of_values[record], source->values.type, source->zero),
        .non_zero = samples->non_zero,
        .median = NAN,
        .mode = NAN,
    };
    /* ImageJ keeps the mean of uncalibrated samples only for 8 bits. */
    const bool is_8_bit = source->samples.type == IMF_U8;
    summary.raw_mean =
        is_8_bit ? (double)samples->sum / samples->finite : summary.sums.sum / summary.sums.count;
    if (!values->ranks || samples->finite == 0)
        return summary;

    const rank_values *ranks = &values->ranks[record];
    if (source->samples.type == IMF_F32) {
        summary.median = ranks->median;
        summary.mode = float_mode(summary.sums, mode_bin_of(ranks));
    } else {
        summary.median = value_of_sample(source, (uint32_t)ranks->median);
        summary.mode = value_of_sample(source, mode_bin_of(ranks));
    }
    return summary;
}
