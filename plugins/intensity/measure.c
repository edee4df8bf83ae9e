#include "../common/integers.h"
#include "../common/statistics.h"
#include "filters.h"

static const imf_column columns[] = {
    {"Area", "Of the pixels measured, in square units"},
    {"Mean", "Their mean value"},
    {"StdDev", "Their sample standard deviation"},
    {"Min", "Their least value"},
    {"Max", "Their greatest value"},
    {"Unit", "The unit of length: the image's own, or pixel"},
};

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    (void)job;
    plan->output = IMF_OUTPUT_UNCHANGED;
    plan->work *= 0.5;
    return IMF_OK;
}

static double standard_deviation(sample_sums s)
{
    const double spread = (s.count * s.squares - s.sum * s.sum) / s.count;
    return spread > 0 ? sqrt(spread / (s.count - 1)) : 0;
}

static imf_status run(const imf_job *job)
{
    if (!(job->wants & IMF_WANT_TABLE))
        return IMF_OK;
    const imf_image *in = job->in;
    const sample_sums s = sum_samples(job, gray_region(job, selected_region(job)), zero_sample(in));
    const char *empty_if_none = s.count > 0 ? NULL : "";
    const imf_cell row[] = {
        {s.count * in->pixel_width * in->pixel_height, NULL},
        {s.sum / s.count, empty_if_none},
        {standard_deviation(s), empty_if_none},
        {s.low, empty_if_none},
        {s.high, empty_if_none},
        {0, in->unit ? in->unit : "pixel"},
    };
    return imf_add_rows(job, row, 1);
}

const imf_filter measure_filter = {
    .name = "measure",
    .summary = "Make a table of the area and intensity of the selection, or of the whole image",
    .category = "Measuring",
    .keywords = "statistics, intensity, area",
    .imagej = "Analyze > Measure",
    .description = "Each slice gives a row. NaN and infinite pixels are left out, of the area too. "
                   "Colour is measured as the mean of red, green and blue.",
    IMF_COLUMNS(columns),
    .setup = setup,
    .run = run,
};
