/* find-maxima, as in ImageJ's MaximumFinder. The image is a terrain of its own values, and the
 * prominence is the tolerance of its summits; terrain.h lists the steps. */
#include "terrain.h"

#include "../common/integers.h"
#include "../common/refusals.h"
#include "../common/sort.h"
#include "binary/maxima.h"

enum { OUTPUT_POINTS, OUTPUT_TOLERANCE, OUTPUT_SEGMENTED, OUTPUT_NOTHING };

typedef struct maxima_params {
    double prominence, lower;
    int32_t output;
    bool strict, exclude_edges, light;
} maxima_params;

static const imf_param params[] = {
    {IMF_FLOAT(maxima_params, prominence), .min = 0, .max = 1e38, .initial = 10,
     .help = "A maximum counts if the way to any higher ground descends by more than this"},
    {IMF_BOOL(maxima_params, strict),
     .help = "Find nothing in an image whose whole range is within the prominence"},
    {IMF_BOOL(maxima_params, exclude_edges), .help = "Leave out maxima on the image's border"},
    {IMF_BOOL(maxima_params, light), .help = "The background is light: find the darkest spots"},
    {IMF_FLOAT(maxima_params, lower), .flags = IMF_OPTIONAL,
     .help = "Leave out maxima below this value, and such pixels from the segments"},
    {IMF_CHOICE(maxima_params, output), .choices = "points|tolerance|segmented",
     .help = "The mask to make: a pixel for each maximum, the pixels within the prominence of it, "
             "or its share of the image"},
};

static const imf_column columns[] = {
    {"X", "Column of the maximum, in pixels from 0"},
    {"Y", "Row of the maximum, in pixels from 0"},
};

typedef struct maxima_search {
    imf_rect area;
    bool excludes_edges, makes_table;
    int32_t output;
} maxima_search;

/* An image as a terrain, and its maxima within some area. */
typedef struct maxima {
    terrain land;
    sample_range range;
    double threshold; /* the lowest value to be segmented */
    summits found;
} maxima;

/* As in ImageJ, light and dark are what the lookup table shows. */
static bool finds_minima(const imf_job *job)
{
    const maxima_params *p = job->params;
    return p->light != has_inverting_lut(job->in);
}

static imf_status make_terrain(const imf_job *job, maxima *m)
{
    const height_rules rules = {
        .is_inverted = finds_minima(job),
        .is_calibrated = job->in->values != NULL,
        .zero = (float)zero_sample(job->in),
        .range_low = (float)job->range_low,
        .range_high = (float)job->range_high,
    };
    const int32_t sample_count = value_count(job->in->type);
    const imf_buffer table = rules.is_calibrated
                                 ? imf_upload(job, IMF_F32, job->in->values, sample_count)
                                 : imf_alloc_array(job, IMF_F32, 1);
    m->land.values = alloc_heights(job);
    imf_launch(job, "take_heights", imf_over_rect(whole_image(job), 1), job->src, rules, table,
               m->land.values);
    return cover_image(job, &m->land);
}

static float round_up_to_float(double value)
{
    const float nearest = (float)value;
    return nearest < value ? nextafterf(nearest, INFINITY) : nearest;
}

static imf_rect without_border(const imf_job *job, imf_rect area)
{
    const int left = imf_max(area.x, 1), right = imf_min(area.x + area.width, job->in->width - 1);
    const int top = imf_max(area.y, 1), bottom = imf_min(area.y + area.height, job->in->height - 1);
    return (imf_rect){left, top, right - left, bottom - top};
}

static imf_status find_maxima(const imf_job *job, maxima_search search, maxima *m)
{
    const maxima_params *p = job->params;
    m->range = find_height_range(job, m->land.values, search.area);
    const float span = m->range.high - m->range.low;
    m->threshold = isnan(p->lower) ? m->range.low : p->lower - span * 1e-6;

    summit_rules rules = {
        .width = job->in->width,
        .height = job->in->height,
        .candidate_area = search.area,
        .least_candidate =
            fmaxf(nextafterf(m->range.low, INFINITY), round_up_to_float(m->threshold)),
        .tolerance = (float)p->prominence,
        .rise = job->in->type == IMF_F32 ? 1.1f * (span / SORT_KEY_RANGE) : 0,
        .key_offset = m->range.low,
        .key_scale = (float)((double)SORT_KEY_RANGE / span),
        .wants_points = search.makes_table || search.output == OUTPUT_POINTS,
    };
    if (p->strict && span <= p->prominence)
        rules.least_candidate = INFINITY;
    if (search.excludes_edges) {
        rules.candidate_area = without_border(job, search.area);
        rules.border = p->strict ? BORDER_BARS_ANY : BORDER_BARS_TOP;
    }
    m->found = (summits){.rules = rules, .heights = m->land.values};
    if (find_summits_in_order(job, &m->land, &m->found))
        return job_status(job);
    return find_summits(job, &m->land, &m->found);
}

/* ImageJ finds the summit with the greatest origin first. */
static imf_status add_rows(const imf_job *job, imf_buffer origins, imf_buffer point_of)
{
    enum { ROWS_AT_ONCE = 1024 };
    origins = sort_items(job, origins, 0, 64);
    imf_launch(job, "look_up_points", over_items(origins.width), point_of, origins);
    const uint64_t *points = host_view(job, origins);
    imf_status status = job_status(job);
    for (int32_t left = origins.width; status == IMF_OK && left > 0;) {
        imf_cell cells[ROWS_AT_ONCE][2];
        const int rows = imf_min(left, ROWS_AT_ONCE);
        for (int i = 0; i < rows; i++) {
            const int at = (int)points[--left];
            cells[i][0] = (imf_cell){.number = column_of(at, job->in->width)};
            cells[i][1] = (imf_cell){.number = row_of(at, job->in->width)};
        }
        status = imf_add_rows(job, cells[0], rows);
    }
    imf_release(job, origins);
    return status;
}

static imf_status make_table(const imf_job *job, const summits *found, imf_buffer selected)
{
    if (found->counts.possible_summits == 0)
        return IMF_OK;
    imf_buffer origins = imf_alloc_array(job, IMF_U64, (int32_t)found->counts.possible_summits);
    const imf_buffer point_of = imf_alloc_array(job, IMF_I32, framed_area(job));
    const imf_buffer count = alloc_zeroed(job, IMF_U32, 1);
    imf_launch(job, "list_origins", over_basins(found->basin_count), found->regions, selected,
               origins, point_of, count);
    imf_status status = imf_read(job, count, &origins.width);
    if (status == IMF_OK && origins.width > 0)
        status = add_rows(job, origins, point_of);
    imf_release(job, point_of);
    return status;
}

/* Puts the pixels below `least` outside the terrain, and raises the summits among the others. As in
 * ImageJ, every pixel counts as a summit if there is no candidate for one. */
static void cut_and_raise(const imf_job *job, const maxima *m, float least)
{
    imf_launch(job, "cut_off_low_ground", imf_over(job->dst), m->land.values, job->in->width, least,
               m->found.counts.has_candidates ? 0 : 1);
    raise_summits(job, &m->land, &m->found);
}

static imf_status show_segments(const imf_job *job, maxima *m)
{
    const maxima_params *p = job->params;
    cover_image(job, &m->land);
    const imf_buffer levels =
        flatten_terrain(job, &m->land, levels_between(m->threshold, m->range.high, INFINITY));
    imf_buffer segments;
    imf_status status = segment_levels(job, levels, &segments);
    if (status != IMF_OK)
        return status;
    status = imf_launch(job, "show_segments", imf_over(job->dst), segments, job->dst);
    if (p->exclude_edges)
        status = clear_border_segments(job, levels, job->dst);
    return status;
}

/* A quarter of the pixels may be maxima, so the terrain's basins go before the outputs are made. */
static imf_status find_and_show(const imf_job *job, maxima_search search)
{
    maxima m = {0};
    imf_status status = make_terrain(job, &m);
    if (status == IMF_OK)
        status = find_maxima(job, search, &m);
    if (status != IMF_OK)
        return status;

    if (search.output == OUTPUT_SEGMENTED)
        cut_and_raise(job, &m, round_up_to_float(m.threshold));
    else if (search.output == OUTPUT_TOLERANCE)
        cut_and_raise(job, &m, -INFINITY);
    release_terrain(job, &m.land);
    const imf_buffer selected = selection_as_mask(job);
    if (search.makes_table)
        status = make_table(job, &m.found, selected);
    if (status != IMF_OK)
        return status;

    if (search.output == OUTPUT_POINTS)
        imf_fill(job, job->dst, 0);
    if (search.output == OUTPUT_POINTS && m.found.counts.possible_summits > 0)
        imf_launch(job, "show_points", over_basins(m.found.basin_count), m.found.regions, selected,
                   job->dst);
    imf_release(job, m.found.regions);
    if (search.output == OUTPUT_SEGMENTED)
        return show_segments(job, &m);
    if (search.output == OUTPUT_TOLERANCE)
        imf_launch(job, "show_summits", imf_over(job->dst), m.land.values, selected, job->dst);
    imf_release(job, m.land.values);
    return job_status(job);
}

static imf_status validate(const imf_job *job)
{
    const maxima_params *p = job->params;
    if (p->light && !isnan(p->lower))
        return imf_fail(job, IMF_ERR_USAGE,
                        "lower cannot go with light; put invert first, and leave out light");
    return IMF_OK;
}

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const maxima_params *p = job->params;
    if (finds_minima(job) && !isnan(p->lower))
        return imf_fail(job, IMF_ERR_USAGE,
                        "lower cannot be used here: the image's lookup table is inverted, so its "
                        "brightest spots are its lowest values");
    plan->out->type = IMF_U8;
    plan->out->colors = 1;
    plan->output = IMF_OUTPUT_MASK;
    plan->selection = IMF_SELECTION_IGNORED;
    plan->range = IMF_RANGE_RESET;
    if (job->in->type == IMF_F32 && finds_minima(job))
        plan->range |= IMF_RANGE_READ;
    plan->work *= (p->output == OUTPUT_SEGMENTED ? 250.0 : 80.0) / job->in->colors;
    plan->bytes_per_sample = (double)TERRAIN_BYTES / job->in->colors;
    const imf_status status = check_palette_decided(job, job->in);
    if (status != IMF_OK)
        return status;
    return check_labelling_size(job);
}

static imf_status run(const imf_job *job)
{
    const maxima_params *p = job->params;
    maxima_search search = {.area = job->selection,
                            .excludes_edges = p->exclude_edges,
                            .makes_table = job->wants & IMF_WANT_TABLE,
                            .output = job->wants & IMF_WANT_IMAGE ? p->output : OUTPUT_NOTHING};
    if (search.output != OUTPUT_SEGMENTED || !(job->has_selection || p->exclude_edges))
        return find_and_show(job, search);

    /* The segments grow from all the image's maxima, whatever the table leaves out. */
    search.output = OUTPUT_NOTHING;
    const imf_status status = search.makes_table ? find_and_show(job, search) : IMF_OK;
    if (status != IMF_OK)
        return status;
    return find_and_show(job,
                         (maxima_search){.area = whole_image(job), .output = OUTPUT_SEGMENTED});
}

const imf_filter find_maxima_filter = {
    .name = "find-maxima",
    .summary = "Find the bright spots that stand out from their surroundings",
    .category = "Measuring",
    .keywords = "peaks, spots, foci, puncta, local maxima, minima, seeds",
    .imagej = "Process > Find Maxima",
    .description = "The table has a row for each maximum, from the highest down, and the image is "
                   "a mask. Noise has many maxima: put gaussian first. Pixels that are not finite "
                   "are left out.",
    .example = "prominence=20",
    .accepts = IMF_GRAY | IMF_RGB8,
    IMF_PARAMS(maxima_params, params),
    IMF_COLUMNS(columns),
    .validate = validate,
    .setup = setup,
    .run = run,
};
