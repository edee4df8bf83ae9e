/* ImageJ's ContrastEnhancer. Both stretching and equalizing make a curve from a histogram, which
 * for an integer image is applied as a table. */
#include "../common/arrays.h"
#include "../common/lookup.h"
#include "filters.h"
#include "slice_limits.h"

typedef struct contrast_params {
    double saturated;
    bool normalize, equalize, stack_histogram;
} contrast_params;

/* What stack-histogram finds once for all slices. */
typedef struct contrast_state {
    sample_histogram stack;
    contrast_limits limits;
    void *equalizing_table;
} contrast_state;

static const imf_param params[] = {
    {IMF_FLOAT(contrast_params, saturated), .min = 0, .max = 100, .initial = 0.35, .unit = "%",
     .help = "How many of the pixels may become black or white, half each"},
    {IMF_BOOL(contrast_params, normalize),
     .help = "Stretch the pixels themselves, to the whole type or for floats to 0 to 1"},
    {IMF_BOOL(contrast_params, equalize),
     .help = "Equalize the histogram instead, weighting each count by its square root"},
    {IMF_BOOL(contrast_params, stack_histogram),
     .help = "Give all slices the same curve, from a histogram of them all"},
};

static void *new_table(const imf_job *job)
{
    return imf_memory(job, (uint64_t)value_count(job->in->type) * imf_type_size(job->in->type));
}

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const contrast_params *p = job->params;
    const imf_image *in = job->in;
    if (p->equalize && in->type == IMF_F32)
        return imf_fail(job, IMF_ERR_USAGE,
                        "equalize needs an integer image; add 'convert type=%s' before it",
                        in->colors == 1 ? "gray16" : "rgb16");
    if (p->equalize)
        plan->range = IMF_RANGE_RESET;
    else if (!p->normalize && !is_rgb8(in))
        plan->output = IMF_OUTPUT_UNCHANGED;
    if (p->equalize || in->type == IMF_F32)
        plan->selection = IMF_SELECTION_IGNORED; /* as in ImageJ */
    plan->flags = p->equalize ? IMF_PLAN_REENTRANT : IMF_PLAN_REENTRANT | IMF_PLAN_JOINS_SLICES;
    plan->work *= 1.5;
    if (!p->stack_histogram)
        return IMF_OK;

    contrast_state *state = job->state;
    if (p->equalize)
        state->equalizing_table = new_table(job);
    return plan_stack_histogram(job, plan, &state->stack);
}

static double weight(uint64_t count)
{
    return sqrt((double)count);
}

/* Fills `table`, of `type`. Most bins of a 16-bit image are empty, and need no square root. */
static void make_equalizing_table(const uint64_t *counts, imf_type type, void *table)
{
    const int most = greatest_sample(type);
    const imf_dst entries = {.data = table, .type = type};
    double total = weight(counts[0]);
    for (int v = 1; v < most; v++)
        if (counts[v])
            total += 2 * weight(counts[v]);
    const double factor = most / (total + weight(counts[most]));

    double sum = weight(counts[0]);
    for (int v = 1; v < most; v++) {
        const double middle = counts[v] ? sum + weight(counts[v]) : sum;
        imf_put_raw(entries, v, 0, 0, (uint32_t)(middle * factor + 0.5));
        if (counts[v])
            sum = middle + weight(counts[v]);
    }
    imf_put_raw(entries, 0, 0, 0, 0);
    imf_put_raw(entries, most, 0, 0, most);
}

static imf_status scan(const imf_job *job)
{
    const contrast_params *p = job->params;
    contrast_state *state = job->state;
    const imf_status status = scan_stack_histogram(job, &state->stack);
    if (status != IMF_OK || !ends_stack_histogram(job))
        return status;
    if (p->equalize)
        make_equalizing_table(state->stack.counts, job->in->type, state->equalizing_table);
    else
        state->limits = contrast_limits_of(&state->stack, p->saturated);
    return IMF_OK;
}

/* NULL after a failure. */
static const void *equalizing_table_of_slice(const imf_job *job)
{
    region rectangle = whole_region(job->src);
    rectangle.bounds = job->selection; /* ImageJ disregards the shape here */
    const uint64_t *counts = region_histogram(job, rectangle).counts;
    void *entries = new_table(job);
    if (!counts || !entries)
        return NULL;
    make_equalizing_table(counts, job->in->type, entries);
    return entries;
}

static imf_status equalize(const imf_job *job)
{
    const contrast_state *state = job->state;
    const void *entries = state->equalizing_table;
    if (!entries)
        entries = equalizing_table_of_slice(job);
    if (!entries)
        return IMF_ERR_MEMORY;
    const imf_type type = job->in->type;
    const imf_buffer table = imf_upload(job, type, entries, value_count(type));
    return imf_launch(job, "lookup", imf_over(job->dst), job->src, job->dst, table);
}

/* The limits of a call's slices: one for each, or if `count` is 1, for all. */
typedef struct call_limits {
    const contrast_limits *each;
    int32_t count;
} call_limits;

/* Gives the kernels a pair for each of `planes`, from slice `first` on. */
static imf_buffer upload_limits(const imf_job *job, call_limits limits, int32_t first,
                                int32_t planes)
{
    double(*pairs)[2] = imf_memory(job, planes * sizeof *pairs);
    for (int32_t z = 0; pairs && z < planes; z++) {
        const contrast_limits of_slice = limits.each[(first + z) % limits.count];
        pairs[z][0] = of_slice.found ? of_slice.low : NAN;
        pairs[z][1] = of_slice.found ? of_slice.high : NAN;
    }
    return imf_upload(job, IMF_F64, pairs, 2 * planes);
}

/* Launches a kernel from src to dst for each colour of some slices. */
static void map_colors(const imf_job *job, const char *kernel, int32_t first, int32_t count,
                       imf_buffer argument)
{
    const int32_t colors = job->in->colors;
    const imf_buffer src = planes_from(job->src, first * colors, count * colors);
    const imf_buffer dst = planes_from(job->dst, first * colors, count * colors);
    for (int32_t color = 0; color < colors; color++)
        imf_launch(job, kernel, imf_over(every_nth_plane(dst, color, colors)),
                   every_nth_plane(src, color, colors), every_nth_plane(dst, color, colors),
                   argument);
}

static void stretch_by_tables(const imf_job *job, call_limits limits, int levels)
{
    /* The CPU's tables stay in its cache. */
    const int32_t most_entries = job->device == IMF_DEVICE_CPU ? 1 << 20 : 1 << 24;
    const int32_t entries = value_count(job->in->type);
    imf_buffer tables =
        imf_alloc(job, job->in->type, entries, 1, imf_min(limits.count, most_entries / entries));
    for (int32_t first = 0; first < limits.count; first += tables.depth) {
        tables.depth = imf_min(tables.depth, limits.count - first);
        imf_launch(job, "stretch_tables", imf_over(tables), tables,
                   upload_limits(job, limits, first, tables.depth), levels);
        map_colors(job, "lookup", first, tables.depth, tables);
    }
}

static imf_status stretch(const imf_job *job, call_limits limits)
{
    const int32_t slices = job->slices.count;
    const int levels = is_rgb8(job->in) ? 256 : greatest_sample(job->in->type);
    if (job->in->type == IMF_F32)
        map_colors(job, "normalize_floats", 0, slices, upload_limits(job, limits, 0, slices));
    else if (limits.count > 1)
        stretch_by_tables(job, limits, levels);
    else if (limits.each->found)
        stretch_integers(job, job->src, job->dst, limits.each->low, limits.each->high, levels);
    else
        imf_copy(job, job->dst, job->src);
    return job_status(job);
}

static void report_limits(const imf_job *job, contrast_limits limits)
{
    const contrast_params *p = job->params;
    if (p->normalize)
        imf_set_range(job, 0, imf_white(job->in->type));
    if (!limits.found)
        return;
    imf_note(job, "lower", limits.low - zero_sample(job->in));
    imf_note(job, "upper", limits.high - zero_sample(job->in));
    if (!job->dst.data)
        imf_set_range(job, limits.low, limits.high);
}

static imf_status run(const imf_job *job)
{
    const contrast_params *p = job->params;
    if (p->equalize && p->normalize)
        imf_set_range(job, 0, imf_white(job->in->type));
    if (p->equalize)
        return equalize(job);

    call_limits limits = {&((const contrast_state *)job->state)->limits, 1};
    if (!p->stack_histogram)
        limits = (call_limits){find_limits_of_slices(job, p->saturated), job->slices.count};
    if (!limits.each)
        return job_status(job);
    for (int32_t i = 0; i < job->slices.count; i++) {
        imf_begin_plane(job, i * job->in->colors);
        report_limits(job, limits.each[i % limits.count]);
    }
    return job->dst.data ? stretch(job, limits) : IMF_OK;
}

const imf_filter enhance_contrast_filter = {
    .name = "enhance-contrast",
    .summary = "Stretch or equalize the histogram",
    .category = "Contrast and background",
    .keywords = "contrast, normalize, normalise, equalize, equalise, stretch, brightness",
    .imagej = "Process > Enhance Contrast",
    .description =
        "As in ImageJ, no pixel changes unless normalize or equalize is true, or the image is "
        "8-bit RGB: only the display range does, which a later `convert type=gray8` applies. "
        "Colour is judged by the mean of red, green and blue, and all three get the same curve.",
    .example = "saturated=0.35 normalize=true",
    IMF_PARAMS(contrast_params, params),
    .state_size = sizeof(contrast_state),
    .setup = setup,
    .run = run,
    .scan = scan,
};
