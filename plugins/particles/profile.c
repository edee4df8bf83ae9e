/* ImageJ's ProfilePlot: bilinear samples a pixel apart along a line, or the means of a rectangle's
 * columns. */
#include "../common/calibration.h"
#include "../common/number_lists.h"
#include "../common/refusals.h"
#include "columns.h"
#include "filters.h"
#include "values.h"

#include "common/rounding.h"
#include "particles/profile.h"

enum { MAX_COORDINATE = 1 << 22 };

typedef struct profile_params {
    const char *line;
} profile_params;

static const imf_param params[] = {
    {IMF_TEXT(profile_params, line), .flags = IMF_OPTIONAL,
     .help = "X1,Y1,X2,Y2: the ends of the line, in pixels from the first pixel"},
};

static const imf_column columns[] = {
    {"Distance", "From the start of the line, or from the selection's first column"},
    {"Value", "The image's value there, or the mean of that column"},
    {"Unit", "The unit of Distance: the image's own, or pixel"},
};

typedef struct profile_line {
    line_point start, span;
    int32_t steps;
} profile_line;

static double length_of(line_point span, double u, double v)
{
    return sqrt(span.x * u * (span.x * u) + span.y * v * (span.y * v));
}

static imf_status parse_line(const imf_job *job, const char *text, profile_line *parsed)
{
    double numbers[4];
    bool is_valid = parse_number_lists(text, 4, 1, numbers) == 1;
    for (int i = 0; is_valid && i < 4; i++)
        is_valid = fabs(numbers[i]) <= MAX_COORDINATE;
    if (!is_valid)
        return imf_fail(job, IMF_ERR_USAGE,
                        "line=%.80s is not X1,Y1,X2,Y2: four numbers, each within %d of 0", text,
                        MAX_COORDINATE);
    const line_point span = {numbers[2] - numbers[0], numbers[3] - numbers[1]};
    *parsed =
        (profile_line){{numbers[0], numbers[1]}, span, (int32_t)(length_of(span, 1, 1) + 0.5)};
    if (parsed->steps == 0)
        return imf_fail(job, IMF_ERR_USAGE, "line=%.80s is less than half a pixel long", text);
    return IMF_OK;
}

static imf_status validate(const imf_job *job)
{
    const profile_params *p = job->params;
    if (!p->line)
        return IMF_OK;
    profile_line parsed;
    return parse_line(job, p->line, &parsed);
}

/* The rows of slices that go together are all held until the last is done. */
static bool has_few_rows(const imf_job *job)
{
    enum { LEAST_PIXELS_FOR_A_ROW = 16 };
    const profile_params *p = job->params;
    profile_line along = {.steps = job->in->width};
    if (p->line)
        parse_line(job, p->line, &along);
    return along.steps <= (int64_t)job->in->width * job->in->height / LEAST_PIXELS_FOR_A_ROW;
}

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const profile_params *p = job->params;
    plan->output = IMF_OUTPUT_UNCHANGED;
    if (job->in->colors == 1 && has_few_rows(job))
        plan->flags = IMF_PLAN_PLANE_BY_PLANE;
    plan->work *= p->line ? 0.01 : 1;
    return check_measurable(job, job->in);
}

/* ImageJ finds each point by adding a step to the one before. */
static imf_buffer sample_line(const imf_job *job, const measured_image *source,
                              const profile_line *along)
{
    const int32_t count = along->steps + 1, planes = source->weights.depth;
    line_point *points = imf_memory(job, sizeof *points * count), at = along->start;
    for (int32_t i = 0; points && i < count; i++) {
        points[i] = at;
        at.x += along->span.x / along->steps;
        at.y += along->span.y / along->steps;
    }
    const imf_buffer values = imf_alloc_array(job, IMF_F64, (int64_t)count * planes);
    imf_launch(job, "sample_line", imf_over_size(count, 1, planes),
               upload_records(job, points, count), source->weights, (float)source->zero, count,
               values);
    return values;
}

static imf_buffer average_columns(const imf_job *job, const measured_image *source)
{
    const imf_rect area = job->selection;
    const int band_count = divide_up(area.height, PROFILE_BAND_ROWS),
              planes = source->weights.depth;
    const int64_t sums = (int64_t)area.width * planes;
    const imf_buffer bands = alloc_records(job, column_sum, sums * band_count);
    const imf_buffer values = imf_alloc_array(job, IMF_F64, sums);
    imf_launch(job, "sum_column_bands", imf_over_size(area.width, band_count, planes),
               source->weights, (float)source->zero, area, band_count, bands);
    imf_launch(job, "average_columns", imf_over_size(area.width, 1, planes), bands, area.width,
               band_count, values);
    return values;
}

static imf_status run(const imf_job *job)
{
    const profile_params *p = job->params;
    const imf_image *in = job->in;
    if (!(job->wants & IMF_WANT_TABLE))
        return IMF_OK;
    /* Like moments, a profile takes the brightness of colour unrounded. */
    const measured_image source = prepare_image(job, in, job->src, STAGE_MOMENTS);
    double step = in->pixel_width;
    int32_t count = job->selection.width;
    imf_buffer on_device;
    if (p->line) {
        profile_line along = {0};
        parse_line(job, p->line, &along);
        step =
            length_of(along.span, in->pixel_width, in->pixel_height) / length_of(along.span, 1, 1);
        count = along.steps + 1;
        on_device = sample_line(job, &source, &along);
    } else {
        on_device = average_columns(job, &source);
    }

    const double *values = host_view(job, on_device);
    imf_status status = job_status(job);
    for (int32_t z = 0; values && status == IMF_OK && z < source.weights.depth; z++) {
        status = imf_begin_plane(job, z);
        for (int32_t i = 0; status == IMF_OK && i < count; i++) {
            const imf_cell row[] = {{i * step, NULL}, {*values++, NULL}, {0, unit_name(in)}};
            status = imf_add_rows(job, row, 1);
        }
    }
    return status;
}

const imf_filter profile_filter = {
    .name = "profile",
    .summary = "Make a table of the values along a line, or of the means of the columns",
    .category = "Measuring",
    .keywords = "line scan, plot, intensity, lane, gel",
    .imagej = "Analyze > Plot Profile",
    .description =
        "A line is sampled about once a pixel, both ends included, by bilinear interpolation. "
        "Beyond the image it gives 0. With no line, each column of the selection's rectangle "
        "gives a row, and NaN pixels are left out.",
    .example = "line=0,0,20,10",
    IMF_PARAMS(profile_params, params),
    IMF_COLUMNS(columns),
    .validate = validate,
    .setup = setup,
    .run = run,
};
