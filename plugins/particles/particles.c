/* ImageJ's ParticleAnalyzer. This file has the filter's parameters, which particles it keeps, and
 * what it makes of them. */
#include "../common/label_images.h"
#include "../common/refusals.h"
#include "analysis.h"
#include "filters.h"
#include "holes.h"
#include "measurements.h"
#include "overlay.h"
#include "summary.h"

enum { SHOW_COUNT_MASK, SHOW_OVERLAY, SHOW_MASK, SHOW_OUTLINES };
enum { SIZE_IN_PIXELS, SIZE_CALIBRATED };
enum { TYPE_GRAY16, TYPE_GRAY32 };

typedef struct particles_params {
    double min_size, max_size, min_circularity, max_circularity;
    int32_t size_unit, show, type;
    bool exclude_edges, include_holes, summarize, numbers;
    const imf_image *redirect;
    const char *extra;
} particles_params;

static const imf_param params[] = {
    {IMF_FLOAT(particles_params, min_size), .min = 0, .max = INFINITY,
     .help = "Leave out particles of less area, in size-unit"},
    {IMF_FLOAT(particles_params, max_size), .flags = IMF_MAY_BE_INFINITE, .min = 0, .max = INFINITY,
     .initial = INFINITY,
     .help = "Leave out particles of more area; below min-size it sets no limit"},
    {IMF_CHOICE(particles_params, size_unit), .choices = "pixel|calibrated",
     .help = "Whether min-size and max-size count pixels, or the mask's square units"},
    {IMF_FLOAT(particles_params, min_circularity), .min = 0, .max = 1,
     .help = "Leave out particles that are less round; a circle has 1"},
    {IMF_FLOAT(particles_params, max_circularity), .min = 0, .max = 1, .initial = 1,
     .help = "Leave out particles that are rounder"},
    {IMF_BOOL(particles_params, exclude_edges),
     .help = "Leave out particles that touch the edge of the image or of the selection"},
    {IMF_BOOL(particles_params, include_holes),
     .help = "A particle is all that its outer boundary encloses"},
    {IMF_IMAGE(particles_params, redirect),
     .help = "The image whose values are measured; by default the mask itself"},
    EXTRA_PARAM(particles_params),
    {IMF_BOOL(particles_params, summarize),
     .help =
         "Give one row for each slice, even an empty one: the count, the total area, and means"},
    {IMF_CHOICE(particles_params, show), .choices = "count-mask|overlay|mask|outlines",
     .help = "The output image: the particles' numbers, their outlines in colour on the redirect "
             "image or the chain's input, a mask of those kept, or a mask of their outlines"},
    {IMF_BOOL(particles_params, numbers),
     .help = "With show=overlay, write each particle's number on it"},
    {IMF_CHOICE(particles_params, type), .choices = "gray16|gray32",
     .help = "The count mask's type; more than 65535 particles need gray32"},
};

static const imf_column columns[] = {OBJECT_COLUMNS};

static void choose_columns(const imf_job *job, column_list *list)
{
    const particles_params *p = job->params;
    const column_set extra = parse_extra(job, p->extra);
    if (p->summarize) {
        *list = summary_columns(extra);
    } else {
        add_declared_columns(list, &particles_filter);
        add_columns(list, extra);
    }
}

static imf_status validate(const imf_job *job)
{
    const particles_params *p = job->params;
    if (p->min_circularity > p->max_circularity)
        return imf_fail(job, IMF_ERR_USAGE,
                        "min-circularity= is above max-circularity=, so no particle is kept");
    if (p->numbers && p->show != SHOW_OVERLAY)
        return imf_fail(job, IMF_ERR_USAGE, "numbers=true needs show=overlay");
    if (p->type != TYPE_GRAY16 && p->show != SHOW_COUNT_MASK)
        return imf_fail(job, IMF_ERR_USAGE, "type= is that of the count mask, so leave out show=");
    column_list list = {0};
    choose_columns(job, &list);
    return announce_columns(job, &list);
}

static const imf_image *backdrop_of(const imf_job *job)
{
    const particles_params *p = job->params;
    return p->redirect ? p->redirect : job->chain_input;
}

/* Outlines are drawn, and colours made gray, one slice at a time. */
static bool takes_many_planes(const particles_params *p)
{
    return (p->show == SHOW_COUNT_MASK || p->show == SHOW_MASK) &&
           (!p->redirect || p->redirect->colors == 1);
}

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const particles_params *p = job->params;
    column_list *list = job->state;
    choose_columns(job, list);
    plan->flags = IMF_PLAN_REENTRANT;
    if (takes_many_planes(p) && !job->has_selection)
        plan->flags |= IMF_PLAN_JOINS_SLICES;
    plan->bytes_per_sample = bytes_of(stages_of(list->set));
    plan->selection = IMF_SELECTION_IGNORED;
    plan->range = IMF_RANGE_RESET;
    plan->work *= 1.5 + work_of(stages_of(list->set));
    plan->output =
        p->show == SHOW_MASK || p->show == SHOW_OUTLINES ? IMF_OUTPUT_MASK : IMF_OUTPUT_VALUES;
    if (p->show == SHOW_COUNT_MASK)
        plan->out->type = p->type == TYPE_GRAY32 ? IMF_F32 : IMF_U16;
    if (p->show == SHOW_OVERLAY) {
        plan->out->colors = 3;
        check_backdrop(job, backdrop_of(job));
    }
    check_palette_decided(job, job->in);
    if (p->redirect)
        check_measurable(job, p->redirect);
    return check_labelling_size(job);
}

static particle_limits limits_of(const imf_job *job)
{
    const particles_params *p = job->params;
    const double pixel_area =
        p->size_unit == SIZE_CALIBRATED ? job->in->pixel_width * job->in->pixel_height : 1;
    return (particle_limits){
        .min_size = p->min_size / pixel_area,
        .max_size = p->max_size < p->min_size ? INFINITY : p->max_size / pixel_area,
        /* In ImageJ a range from 1 to 1 sets no limit. */
        .min_circularity = p->min_circularity == 1 ? 0 : p->min_circularity,
        .max_circularity = p->max_circularity,
        .area = job->selection,
        .exclude_edges = p->exclude_edges,
    };
}

static analysis_request request_of(const imf_job *job)
{
    const particles_params *p = job->params;
    const column_list *list = job->state;
    const bool has_table = job->wants & IMF_WANT_TABLE;
    const bool may_lose_area = p->redirect && (p->redirect->type == IMF_F32 || p->redirect->values);
    const particle_limits limits = limits_of(job);
    return (analysis_request){
        .limits = limits,
        .includes_holes = p->include_holes,
        .traces_outlines = has_table || limits_circularity(limits) ||
                           (p->exclude_edges && job->selection_mask.data),
        .stages = has_table ? stages_of(list->set) : 0,
        .may_paint = job->wants & IMF_WANT_IMAGE && !may_lose_area &&
                     (p->show == SHOW_COUNT_MASK || p->show == SHOW_MASK),
    };
}

/* The particles of all the planes of one call. */
typedef struct particle_set {
    analysis analysis;
    object_values values; /* with no arrays if the particles are 255 throughout */
    uint32_t *numbers;    /* for each particle: from 1 if it is kept, else 0 */
    int32_t *kept;        /* for each plane */
    number_place *places; /* with numbers=true, for each that is kept */
    int32_t plane;        /* the one whose rows are being made */
    summary totals;
    row_writer rows;
} particle_set;

/* Otherwise the particles are 255 throughout. */
static bool values_may_vary(const imf_job *job)
{
    const particles_params *p = job->params;
    return p->redirect || p->include_holes || job->in->values;
}

static imf_status prepare_values(const imf_job *job, particle_set *set)
{
    const particles_params *p = job->params;
    const uint32_t stages = set->analysis.request.stages;
    const imf_image *image = p->redirect ? p->redirect : job->in;
    /* ImageJ measures outlines in the mask's calibration, which would put two units in a row. */
    set->values.source = (measured_image){.image = image};
    const bool reads_values = p->redirect || p->include_holes || stages & STAGE_MOMENTS;
    if (!reads_values || set->analysis.found.object_count == 0)
        return IMF_OK;
    imf_buffer planes = fetch_matching(job, image);
    if (job_status(job) != IMF_OK)
        return job_status(job);
    if (planes.depth < job->src.depth) { /* its one slice serves them all */
        planes.depth = job->src.depth;
        planes.stride = 0;
    }
    set->values.source = prepare_image(job, image, planes, stages);
    return job_status(job);
}

/* As in ImageJ, a pixel that is NaN or infinite in the redirect image adds nothing to the size. */
static void number_particles(particle_set *set)
{
    const portion *part = &set->analysis.part;
    const object_values *values = &set->values;
    for (int32_t i = 0; i < part->count; i++) {
        const shape_sums *shape = &part->shapes[i];
        const int32_t object = part->first + i;
        const double size =
            values->of_values ? values->of_values[object - values->first].finite : shape->pixels;
        set->numbers[object] = 0;
        if (!is_within_limits(shape, size, set->analysis.request.limits))
            continue;
        int32_t *kept = &set->kept[plane_of_particle(&set->analysis, object)];
        if (set->places)
            set->places[*kept] = (number_place){centroid_pixel(shape->sum_x, shape->pixels),
                                                centroid_pixel(shape->sum_y, shape->pixels)};
        set->numbers[object] = ++*kept;
    }
}

static double selected_area(const imf_job *job, const imf_image *scale)
{
    double pixels = (double)job->selection.width * job->selection.height;
    if (job->selection_mask.data) {
        const region bounds = {.planes = job->selection_mask, .bounds = job->selection};
        const uint64_t *counts = count_values(job, bounds);
        pixels -= counts ? (double)counts[0] : 0;
    }
    return pixels * scale->pixel_width * scale->pixel_height;
}

/* Ends the rows of every plane before `next`, and notes its count. */
static void finish_planes(const imf_job *job, particle_set *set, int32_t next)
{
    const particles_params *p = job->params;
    while (set->plane < next) {
        if (p->summarize && job->wants & IMF_WANT_TABLE) {
            add_summary_row(&set->totals, selected_area(job, set->rows.image), &set->rows);
            set->totals = (summary){0};
        }
        flush_rows(&set->rows);
        imf_note(job, "count", set->kept[set->plane]);
        if (++set->plane < job->src.depth)
            imf_begin_plane(job, set->plane);
    }
}

static bool compute_particle_row(const void *context, int32_t index, row_writer *writer)
{
    const particle_set *set = context;
    const portion *part = &set->analysis.part;
    if (!set->numbers[index])
        return false;
    measured_object object;
    describe_object(&object, part, index - part->first, writer->image);
    object.values =
        set->values.of_values ? values_of(&set->values, index) : values_of_mask(object.pixels);
    object.is_rectangle = object.bounds.width == 1 || object.bounds.height == 1;
    compute_row(writer, &object);
    return true;
}

static void add_particle_rows(const imf_job *job, particle_set *set)
{
    const particles_params *p = job->params;
    const analysis *a = &set->analysis;
    const int32_t last = a->part.first + a->part.count - 1;
    for (int32_t first = a->part.first, end; first <= last; first = end) {
        finish_planes(job, set, plane_of_particle(a, first));
        for (end = first; end <= last && plane_of_particle(a, end) == set->plane;)
            end++;
        if (!p->summarize)
            add_rows(&set->rows, first, end, compute_particle_row, set);
        for (int32_t i = first; p->summarize && i < end; i++)
            if (compute_particle_row(set, i, &set->rows))
                add_to_summary(&set->totals, &set->rows);
    }
}

static imf_status paint_particles(const imf_job *job, particle_set *set)
{
    const particles_params *p = job->params;
    const analysis *a = &set->analysis;
    int32_t most_kept = 0;
    for (int32_t plane = 0; plane < job->src.depth; plane++)
        most_kept = imf_max(most_kept, set->kept[plane]);
    if (p->show == SHOW_COUNT_MASK && check_label_count(job, job->dst.type, most_kept) != IMF_OK)
        return job_status(job);
    if (a->has_painted)
        return IMF_OK;
    if (p->show == SHOW_OVERLAY)
        draw_backdrop(job, backdrop_of(job));
    else
        imf_fill(job, job->dst, 0);
    if (most_kept == 0)
        return job_status(job);

    const int32_t count = a->found.object_count;
    /* The numbers become samples. The rows still to be made only ask which of them are 0. */
    for (int32_t i = 0; i < count && p->show != SHOW_OVERLAY; i++)
        set->numbers[i] = sample_for_number(job->dst.type, set->numbers[i]);
    const imf_buffer numbers = imf_upload(job, IMF_U32, set->numbers, count);
    const imf_extent each_run = over_items(a->found.run_count);
    if (p->show == SHOW_OUTLINES)
        return draw_outer_boundaries(job, a->bits, &a->found, numbers);
    if (p->show != SHOW_OVERLAY)
        return paint_objects(job, &a->found, numbers, job->dst);
    imf_launch(job, "draw_outlines", each_run, a->found.runs, numbers, a->bits, job->dst);
    if (p->numbers)
        draw_numbers(job, set->places, NULL, most_kept);
    return job_status(job);
}

static imf_status run(const imf_job *job)
{
    const particles_params *p = job->params;
    particle_set set = {0};
    analysis *a = &set.analysis;
    if (find_particles(job, request_of(job), a) != IMF_OK)
        return job_status(job);
    prepare_values(job, &set);
    const int32_t total = a->found.object_count;
    set.numbers = imf_memory(job, sizeof *set.numbers * total);
    set.kept = imf_memory(job, sizeof *set.kept * job->src.depth);
    if (!set.kept)
        return job_status(job);
    memset(set.kept, 0, sizeof *set.kept * job->src.depth);
    if (p->numbers)
        set.places = imf_memory(job, sizeof *set.places * total);
    open_rows(&set.rows, job, job->state, set.values.source.image);
    set.rows.centroid_counts_nan = true;

    bool is_last = false;
    while (!is_last) {
        measure_next_particles(job, a, &set.values.source);
        if (job_status(job) == IMF_OK && set.values.source.samples.data && values_may_vary(job))
            measure_portion_values(job, &a->found, &a->part, a->request.stages, &set.values);
        if (job_status(job) != IMF_OK)
            return job_status(job);
        number_particles(&set);
        is_last = a->part.first + a->part.count == total;
        /* A GPU paints while the host makes the last rows, which are usually all of them. */
        if (is_last && job->wants & IMF_WANT_IMAGE)
            paint_particles(job, &set);
        if (job->wants & IMF_WANT_TABLE)
            add_particle_rows(job, &set);
    }
    finish_planes(job, &set, job->src.depth);
    return job_status(job);
}

const imf_filter particles_filter = {
    .name = "particles",
    .summary = "Count and measure the objects of a mask",
    .category = "Measuring",
    .keywords = "count, objects, cells, blobs, label, connected components",
    .imagej = "Analyze > Analyze Particles",
    .description =
        "A particle is a set of foreground pixels that touch at sides or corners. Those kept are "
        "numbered from 1 in each slice, in the order of their first pixels, row by row. Perim. is "
        "that of the outer boundary.\n\n"
        "Lengths and areas are in a TIFF's calibrated unit, and otherwise in pixels. The "
        "redirect image's calibration replaces the mask's, and its NaN and infinite pixels add no "
        "area.",
    .example = "min-size=30 exclude-edges=true",
    .accepts = IMF_MASK,
    .state_size = sizeof(column_list),
    IMF_PARAMS(particles_params, params),
    IMF_COLUMNS(columns),
    .validate = validate,
    .setup = setup,
    .run = run,
};
