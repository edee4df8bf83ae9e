#include "thresholds.h"

#include "arrays.h"
#include "integers.h"

enum { LEVELS = 256, TOP_LEVEL = LEVELS - 1 };

threshold_rule rule_for_background(const imf_image *image, int32_t method, bool dark)
{
    return (threshold_rule){method, dark != has_inverting_lut(image)};
}

/* Gives the limits that select the same samples and that a float holds exactly. */
static threshold_limits fit_to_type(threshold_limits limits, imf_type type)
{
    if (type == IMF_F32) {
        limits.lower = (float)limits.lower;
        limits.upper = (float)limits.upper;
    } else {
        const double most = greatest_sample(type);
        limits.lower = fmin(fmax(ceil(limits.lower), 0), most + 1);
        limits.upper = fmax(fmin(floor(limits.upper), most), -1);
    }
    return limits;
}

threshold_limits fixed_limits(const imf_image *image, double lower, double upper)
{
    const int zero = zero_sample(image);
    const threshold_limits held = {isnan(lower) ? -INFINITY : lower + zero,
                                   isnan(upper) ? INFINITY : upper + zero, NAN};
    return fit_to_type(held, image->type);
}

static level_request request_for(const uint64_t counts[LEVELS])
{
    return (level_request){{counts, IMF_U64, LEVELS}, 0};
}

static threshold_limits foreground_bins(double level, threshold_rule rule)
{
    if (rule.takes_high)
        return (threshold_limits){fmin(level + 1, TOP_LEVEL), TOP_LEVEL, level};
    return (threshold_limits){0, level, level};
}

/* ImageJ's way back from a bin to a value is not quite the inverse of its binning. */
static double value_of_bin(double bin, imf_type type, sample_range range)
{
    const double value = range.low + bin / TOP_LEVEL * ((double)range.high - range.low);
    return type == IMF_F32 ? value : floor(value + 0.5);
}

static threshold_limits values_of_bins(threshold_limits bins, imf_type type, sample_range range)
{
    return (threshold_limits){value_of_bin(bins.lower, type, range),
                              value_of_bin(bins.upper, type, range), bins.level};
}

/* For one slice, the first and the last bin also take whatever lies beyond the range. */
static threshold_limits slice_limits(int level, imf_type type, sample_range range,
                                     threshold_rule rule)
{
    const threshold_limits bins = foreground_bins(level, rule);
    if (range.low == range.high)
        return fit_to_type((threshold_limits){range.low, range.low, bins.level}, type);

    threshold_limits values = values_of_bins(bins, type, range);
    if (bins.lower == 0)
        values.lower = -INFINITY;
    if (bins.upper == TOP_LEVEL)
        values.upper = INFINITY;
    return fit_to_type(values, type);
}

static const sample_range byte_range = {0, UINT8_MAX};

/* The extremes stay on the device between the two kernels, so that a GPU is waited for once. */
static const counts_and_extremes *count_planes(const imf_job *job, region gray, binning bins)
{
    enum { RECORD_WORDS = sizeof(counts_and_extremes) / sizeof(uint32_t) };
    const imf_buffer records = alloc_records(job, counts_and_extremes, gray.planes.depth);
    imf_buffer counts = records, keys = records;
    counts.type = IMF_U64;
    counts.width /= (int32_t)sizeof(uint64_t);
    keys.type = IMF_U32;
    keys.width /= (int32_t)sizeof(uint32_t);
    const int32_t first_key = offsetof(counts_and_extremes, keys) / sizeof(uint32_t);
    keys = imf_crop(keys, (imf_rect){first_key, 0, keys.width - first_key, 1});

    imf_fill(job, records, 0);
    if (bins.rule == BIN_BETWEEN_EXTREMES)
        imf_launch(job, "plane_extremes", imf_over(gray.planes), gray.planes, keys,
                   (int)RECORD_WORDS);
    if (add_to_bins(job, gray, bins, counts) != IMF_OK)
        return NULL;
    return host_view(job, records);
}

imf_status automatic_limits(const imf_job *job, region gray, threshold_rule rule,
                            const sample_range *span, threshold_limits *limits)
{
    const imf_type type = gray.planes.type;
    const int32_t count = gray.planes.depth;
    binning bins = {.rule = BIN_BETWEEN_EXTREMES};
    if (type == IMF_U8) {
        span = &byte_range;
        bins.rule = BIN_EACH_VALUE;
    } else if (span) {
        bins = (binning){scaling_to_bytes(type, span->low, span->high), BIN_SCALED};
    }
    const counts_and_extremes *planes = count_planes(job, gray, bins);
    level_request *requests = imf_memory(job, count * sizeof *requests);
    if (!planes || !requests)
        return job_status(job);
    for (int32_t z = 0; z < count; z++)
        requests[z] = request_for(planes[z].counts);
    const imf_status status = find_imagej_levels(job, rule.method, requests, count);
    for (int32_t z = 0; z < count; z++) {
        const sample_range extremes = {extremes_low(planes[z].keys), extremes_high(planes[z].keys)};
        limits[z] = slice_limits(requests[z].level, type, span ? *span : extremes, rule);
    }
    return status;
}

/* Gathers the 65,536 counts of a 16-bit histogram into bins, and returns the range they span. */
static sample_range gather_bins(const uint64_t *of_values, uint64_t counts[LEVELS])
{
    int low = 0, high = UINT16_MAX;
    while (low < high && of_values[low] == 0)
        low++;
    while (low < high && of_values[high] == 0)
        high--;
    const double scale = 1 / ((double)(high - low) / LEVELS);
    counts[0] = of_values[low];
    for (int v = low + 1; v <= high; v++)
        counts[imf_min(TOP_LEVEL, (int)(scale * (v - low)))] += of_values[v];
    return (sample_range){(float)low, (float)high};
}

threshold_limits stack_limits(const imf_job *job, const sample_histogram *stack,
                              threshold_rule rule)
{
    uint64_t gathered[LEVELS] = {0};
    const uint64_t *counts = stack->counts;
    sample_range range = byte_range;
    if (stack->type == IMF_U16) {
        range = gather_bins(stack->counts, gathered);
        counts = gathered;
    } else if (stack->type == IMF_F32) {
        range = (sample_range){(float)stack->low, (float)stack->high};
    }
    level_request request = request_for(counts);
    find_imagej_levels(job, rule.method, &request, 1);
    const threshold_limits bins = foreground_bins(request.level, rule);
    return fit_to_type(values_of_bins(bins, stack->type, range), stack->type);
}
