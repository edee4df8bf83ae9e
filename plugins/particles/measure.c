/* ImageJ's Analyzer: a row for the selection, or for each ROI of a list. */
#include "../common/refusals.h"
#include "../common/thresholds.h"
#include "filters.h"
#include "roi_outline.h"
#include "selection_runs.h"

enum { NO_METHOD = -1 };

typedef struct measure_params {
    const char *extra;
    double lower, upper;
    int32_t limit;
    bool dark;
} measure_params;

static const imf_param params[] = {
    EXTRA_PARAM(measure_params),
    {IMF_FLOAT(measure_params, lower), .flags = IMF_OPTIONAL | IMF_MAY_BE_INFINITE,
     .help = "Measure only the pixels of at least this value"},
    {IMF_FLOAT(measure_params, upper), .flags = IMF_OPTIONAL | IMF_MAY_BE_INFINITE,
     .help = "Measure only the pixels of at most this value"},
    {IMF_CHOICE(measure_params, limit), .flags = IMF_OPTIONAL, .initial = NO_METHOD,
     .choices = THRESHOLD_METHODS,
     .help = "Measure only the foreground that this threshold method finds in each slice"},
    {IMF_BOOL(measure_params, dark), .initial = true,
     .help = "With limit=, the background is dark"},
};

static const imf_column columns[] = {
    {"Area", "Of the pixels measured, in square units"},
    {"Mean", "Their mean value"},
    {"StdDev", "Their sample standard deviation"},
    {"Min", "Their least value"},
    {"Max", "Their greatest value"},
    {"Unit", "The unit of length: the image's own, or pixel"},
};

static bool has_fixed_limit(const measure_params *p)
{
    return !isnan(p->lower) || !isnan(p->upper);
}

static bool has_limit(const measure_params *p)
{
    return has_fixed_limit(p) || p->limit != NO_METHOD;
}

static void choose_columns(const imf_job *job, column_list *list)
{
    const measure_params *p = job->params;
    add_declared_columns(list, &measure_filter);
    if (job->has_roi_list)
        add_columns(list, COLUMN_BIT(ROI) | COLUMN_BIT(ROI_NAME));
    add_columns(list, parse_extra(job, p->extra));
}

static imf_status validate(const imf_job *job)
{
    const measure_params *p = job->params;
    if (has_fixed_limit(p) && p->limit != NO_METHOD)
        return imf_fail(job, IMF_ERR_USAGE,
                        "lower= and upper= fix the limits, so leave out limit=");
    if (!p->dark && p->limit == NO_METHOD)
        return imf_fail(job, IMF_ERR_USAGE, "dark= needs a method in limit=");
    if (p->lower > p->upper)
        return imf_fail(job, IMF_ERR_USAGE, "lower= is above upper=, so nothing is measured");
    column_list list = {0};
    choose_columns(job, &list);
    return announce_columns(job, &list);
}

/* Returns whether the count, sums and extremes of the selection's values give all the columns. A
 * histogram finds those several times sooner than a list of runs does. */
static bool needs_only_sums(const imf_job *job)
{
    const column_list *list = job->state;
    column_set enough = COLUMN_BIT(AREA) | COLUMN_BIT(MEAN) | COLUMN_BIT(STD_DEV) |
                        COLUMN_BIT(MIN) | COLUMN_BIT(MAX) | COLUMN_BIT(UNIT);
    if (!job->in->values)
        enough |= COLUMN_BIT(INT_DEN) | COLUMN_BIT(RAW_INT_DEN);
    if (has_limit(job->params))
        enough |= COLUMN_BIT(AREA_FRACTION);
    return !(list->set & ~enough);
}

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    column_list *list = job->state;
    choose_columns(job, list);
    plan->flags = IMF_PLAN_REENTRANT;
    if (needs_only_sums(job) && !(has_limit(job->params) && job->has_selection))
        plan->flags |= IMF_PLAN_JOINS_SLICES;
    uint32_t stages = stages_of(list->set);
    if (!job->has_roi_list && can_count_values(job->in))
        stages &= ~STAGE_RANKS;
    plan->bytes_per_sample = bytes_of(stages);
    plan->output = IMF_OUTPUT_UNCHANGED;
    plan->work *= 0.5 + work_of(stages);
    if (has_limit(job->params) && job->in->colors > 1)
        return imf_fail(job, IMF_ERR_USAGE,
                        "only a gray image can be limited to a threshold; add 'channel index=1' or "
                        "'convert type=gray8' before it");
    if (!needs_only_sums(job) || has_limit(job->params))
        check_labelling_size(job);
    return check_measurable(job, job->in);
}

/* What the rows of one call share. */
typedef struct measuring {
    const imf_job *job;
    measured_image source;
    uint32_t stages;
    float *limits; /* if rows.has_limit: the lower and the upper of each slice in turn */
    vertex *outline_room;
    row_writer rows;
} measuring;

static imf_status choose_limits(measuring *m)
{
    const imf_job *job = m->job;
    const measure_params *p = job->params;
    const int32_t slices = job->slices.count;
    threshold_limits *found = imf_memory(job, slices * sizeof *found);
    float *pair = m->limits = imf_memory(job, slices * sizeof(float[2]));
    if (!found || !pair)
        return IMF_ERR_MEMORY;
    if (!has_fixed_limit(p))
        automatic_limits(job, selected_region(job), rule_for_background(job->in, p->limit, p->dark),
                         NULL, found);
    for (int32_t i = 0; i < slices; i++) {
        if (has_fixed_limit(p))
            found[i] = fixed_limits(job->in, p->lower, p->upper);
        *pair++ = (float)found[i].lower;
        *pair++ = (float)found[i].upper;
    }
    return job_status(job);
}

/* The selection must be a rectangle. */
static imf_buffer mask_within_limits(const measuring *m)
{
    const imf_job *job = m->job;
    const imf_buffer src = job->src;
    const imf_buffer mask = imf_alloc(job, IMF_U8, src.width, src.height, src.depth);
    imf_launch(job, "mask_within_limits", imf_over_rect(job->selection, src.depth), src,
               imf_upload(job, IMF_F32, m->limits, 2 * src.depth), mask);
    return mask;
}

static void add_row_from_sums(measuring *m, sample_sums sums)
{
    const measured_object object = {
        .values = {.sums = sums, .raw_mean = sums.sum / sums.count},
        .pixels = (double)m->job->selection.width * m->job->selection.height,
    };
    compute_row(&m->rows, &object);
    add_row(&m->rows);
}

static void add_row_for_each_slice(measuring *m)
{
    const imf_job *job = m->job;
    region pixels = {m->source.values, job->selection, job->selection_mask};
    /* One plane of integers needs no mask, because its histogram tells all. */
    if (m->rows.has_limit && pixels.planes.depth == 1 && pixels.planes.type != IMF_F32) {
        add_row_from_sums(
            m, sum_integers(job, pixels, m->source.zero, (int)m->limits[0], (int)m->limits[1]));
        return;
    }
    if (m->rows.has_limit)
        pixels.mask = mask_within_limits(m);
    const sample_sums *sums = sum_planes(job, pixels, m->source.zero);
    for (int32_t i = 0; sums && i < job->slices.count; i++) {
        imf_begin_plane(job, i * job->in->colors);
        add_row_from_sums(m, sums[i]);
        flush_rows(&m->rows);
    }
}

/* `roi` is NULL for a selection that is a mask or a plain rectangle, or for none. */
static void describe_outline(const measuring *m, const imf_roi *roi, measured_object *object)
{
    const imf_job *job = m->job;
    const double u = job->in->pixel_width, v = job->in->pixel_height;
    object->bounds = roi ? roi->bounds : job->selection;
    if (roi) {
        object->is_rectangle = roi->kind == IMF_ROI_RECTANGLE;
        measure_roi_outline(roi, u, v, m->outline_room, object);
    } else if (job->selection_mask.data) {
        recognize_rectangle(object, job->in);
    } else if (job->has_selection) {
        object->is_rectangle = true;
        measure_rectangle(job->selection, u, v, object);
    } else {
        /* With no selection, ImageJ forgets the calibration and takes Solidity as 1. */
        object->is_rectangle = true;
        measure_rectangle(job->selection, 1, 1, object);
        object->hull_area = object->values.sums.count;
    }
}

static void add_object_row(measuring *m, const imf_roi *roi, measured_object *object)
{
    describe_outline(m, roi, object);
    compute_row(&m->rows, object);
    if (roi) {
        m->rows.numbers[COLUMN_ROI] = roi->number;
        set_text(&m->rows, COLUMN_ROI_NAME, roi->name);
    }
    add_row(&m->rows);
}

/* Without a list of ROIs, the only object is the selection, which a histogram can measure. */
static imf_status find_values(const measuring *m, const object_runs *objects, object_values *found)
{
    const bool is_selection = !m->job->has_roi_list && m->job->roi_count <= 1;
    if (!is_selection || !can_count_values(m->job->in))
        return measure_values(m->job, objects, m->source, m->stages, found);
    if (m->rows.has_limit)
        return count_selected_values(m->job, m->source, (int)m->limits[0], (int)m->limits[1],
                                     found);
    return count_selected_values(m->job, m->source, 0, greatest_sample(m->source.samples.type),
                                 found);
}

/* `rois` has an element for each object, or is NULL. */
static imf_status measure_objects(measuring *m, const object_runs *objects,
                                  const imf_roi *const *rois)
{
    const imf_job *job = m->job;
    const bool is_limited = m->rows.has_limit, traces_pixels = !rois && job->selection_mask.data;
    const uint32_t of_outline = traces_pixels ? m->stages & (STAGE_HULL | STAGE_LOOPS) : 0;
    const uint32_t of_values = m->stages & ~(STAGE_HULL | STAGE_LOOPS);
    object_runs measured = *objects;
    if (is_limited)
        limit_runs(job, objects, job->src, m->limits[0], m->limits[1], &measured);
    object_values values;
    if (find_values(m, &measured, &values) != IMF_OK)
        return job_status(job);

    portion whole = {0}, limited = {0};
    const portion *inner = is_limited ? &limited : &whole;
    while (next_portion(job, objects, &whole)) {
        finish_portion(job, objects, &m->source, of_outline | (is_limited ? 0 : of_values), &whole);
        if (is_limited) {
            next_portion(job, &measured, &limited);
            finish_portion(job, &measured, &m->source, of_values, &limited);
        }
        if (job_status(job) != IMF_OK)
            break;
        for (int32_t i = 0; i < whole.count; i++) {
            measured_object object;
            describe_object(&object, &whole, i, job->in);
            object.shape = &inner->shapes[i];
            object.details = inner->details ? &inner->details[i] : NULL;
            object.values = values_of(&values, whole.first + i);
            add_object_row(m, rois ? rois[whole.first + i] : NULL, &object);
        }
    }
    imf_release(job, objects->runs);
    if (is_limited)
        imf_release(job, measured.runs);
    return job_status(job);
}

static imf_status measure_rois(measuring *m)
{
    const imf_job *job = m->job;
    int64_t room = 0;
    for (int32_t i = 0; i < job->roi_count; i++)
        room = room_for_roi(job->rois[i]) > room ? room_for_roi(job->rois[i]) : room;
    m->outline_room = imf_memory(job, sizeof(vertex) * room);

    object_runs objects;
    for (int32_t done = 0; done < job->roi_count; done += objects.object_count) {
        if (list_roi_runs(job, job->rois + done, job->roi_count - done, &objects) != IMF_OK)
            break;
        if (measure_objects(m, &objects, job->rois + done) != IMF_OK)
            break;
    }
    return job_status(job);
}

static imf_status run(const imf_job *job)
{
    const column_list *list = job->state;
    if (!(job->wants & IMF_WANT_TABLE))
        return IMF_OK;
    measuring m = {.job = job, .stages = stages_of_selections(list->set, job->in)};
    m.source = prepare_image(job, job->in, job->src, m.stages);
    open_rows(&m.rows, job, list, job->in);
    m.rows.has_limit = has_limit(job->params);
    if (m.rows.has_limit && choose_limits(&m) != IMF_OK)
        return job_status(job);

    object_runs selected;
    if (needs_only_sums(job) && !(m.rows.has_limit && job->selection_mask.data))
        add_row_for_each_slice(&m);
    else if (job->has_roi_list || job->roi_count > 0)
        measure_rois(&m);
    else if (list_selection_runs(job, &selected) == IMF_OK)
        measure_objects(&m, &selected, NULL);
    return flush_rows(&m.rows);
}

const imf_filter measure_filter = {
    .name = "measure",
    .summary = "Make a table of the area and intensity of the selection, or of the whole image",
    .category = "Measuring",
    .keywords = "statistics, intensity, area, roi manager, limit to threshold",
    .imagej = "Analyze > Measure; Analyze > Set Measurements",
    .description =
        "Each slice gives a row; with a .zip of ROIs, a row for each, under Roi and RoiName. NaN "
        "and infinite pixels are left out, of the area too. 8-bit colour is measured as the mean "
        "of red, green and blue.\n\n"
        "A limit leaves out the pixels that `threshold` would make background. The bounds, "
        "perimeter, hull and Feret diameters stay those of the selection.",
    .example = "extra=median,integrated-density",
    .state_size = sizeof(column_list),
    IMF_PARAMS(measure_params, params),
    IMF_COLUMNS(columns),
    .validate = validate,
    .setup = setup,
    .run = run,
};
