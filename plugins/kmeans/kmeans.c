/* The kmeans filter: its parameters, and the order of its stages. kernels/kmeans/kmeans.h has the
 * idea of the algorithm. */
#include "color_list.h"
#include "results.h"
#include "seed.h"
#include "stack.h"

enum { SPACE_RGB, SPACE_LAB };
enum { INIT_KMEANS_PLUS_PLUS, INIT_SPACED };
enum { OUTPUT_MEAN, OUTPUT_LABELS, OUTPUT_BOUNDARIES };

typedef struct kmeans_params {
    int32_t k;
    double color_weight, distance_weight;
    int32_t space;
    double tolerance;
    int32_t iterations, init, seed, restarts;
    const imf_table *centers;
    int32_t output;
    bool stack;
} kmeans_params;

typedef struct kmeans_state {
    model model;
    layering layers; /* with stack=true */
    int steps;       /* that the stack's fit took */
} kmeans_state;

static const imf_param params[] = {
    {IMF_INT(kmeans_params, k), .min = 1, .max = MAX_CLUSTERS, .initial = 8,
     .help = "Number of clusters; an image with fewer distinct colours gets fewer"},
    {IMF_FLOAT(kmeans_params, color_weight), .min = 0, .max = MAX_WEIGHT, .initial = 1,
     .help = "Multiplies the squared difference in colour"},
    {IMF_FLOAT(kmeans_params, distance_weight), .min = 0, .max = MAX_WEIGHT,
     .help = "Multiplies the squared difference in position, with the image's longer side as "
             "long as a channel's range"},
    {IMF_CHOICE(kmeans_params, space), .choices = "rgb|lab",
     .help = "Compare the samples themselves, or CIELAB colours, which is closer to the eye"},
    {IMF_FLOAT(kmeans_params, tolerance), .min = 0, .max = 1, .initial = 0.0001,
     .help = "Stop when a step lowers the error by less than this fraction of it"},
    {IMF_INT(kmeans_params, iterations), .min = 0, .max = 1000000, .initial = 100,
     .help = "The most steps to take over all the pixels"},
    {IMF_CHOICE(kmeans_params, init), .choices = "kmeans++|spaced",
     .help = "Start from the best of the restarts, or from k pixels evenly spaced in raster order"},
    {IMF_INT(kmeans_params, seed), .min = 0, .max = INT32_MAX,
     .help = "Chooses the random sample and starts; the same seed gives the same result"},
    {IMF_INT(kmeans_params, restarts), .min = 1, .max = 256, .initial = 16,
     .help = "How many k-means++ starts to try on a sample of the pixels"},
    {IMF_TABLE(kmeans_params, centers),
     .help = "The table of one earlier fit: use its clusters, numbers, space and weights, and "
             "fit nothing"},
    {IMF_CHOICE(kmeans_params, output), .choices = "mean|labels|boundaries",
     .help = "Each cluster's mean colour; its number, with 0 for no cluster; or the input with "
             "the clusters outlined"},
    {IMF_BOOL(kmeans_params, stack),
     .help = "Fit all the slices of a stack together, so that they share one set of clusters"},
};

static const imf_column columns[COLUMN_COUNT] = {
    [COLUMN_PIXELS] = {"Pixels", "How many pixels the cluster has"},
    [COLUMN_FRACTION] = {"Fraction", "Its share of the pixels that are in any cluster"},
    [COLUMN_RED] = {"Red", "Mean red, in a colour image"},
    [COLUMN_GREEN] = {"Green", "Mean green, in a colour image"},
    [COLUMN_BLUE] = {"Blue", "Mean blue, in a colour image"},
    [COLUMN_GRAY] = {"Gray", "Mean value, in a gray image"},
    [COLUMN_X] = {"X", "Mean position in pixels from the left edge"},
    [COLUMN_Y] = {"Y", "Mean position in pixels from the top edge"},
    [COLUMN_ERROR] = {"Error", "Summed squared distance from its pixels to its centre, weighted"},
    [COLUMN_CLUSTER] = {CLUSTER_COLUMN, "Its number in output=labels, from dark to light"},
    [COLUMN_CENTER] = {CENTER_COLUMN, "Its exact centre, for the centers parameter"},
    [COLUMN_MODEL] = {MODEL_COLUMN, "The format's version and the fit's settings, likewise"},
    [COLUMN_HEX] = {"Hex", "Its colour in output=mean, as #rrggbb"},
};

static imf_status validate(const imf_job *job)
{
    const kmeans_params *p = job->params;
    if (p->centers) {
        model *m = imf_memory(job, sizeof *m);
        if (!m)
            return IMF_ERR_MEMORY;
        return read_model(job, p->centers, m);
    }
    if (p->color_weight == 0 && p->distance_weight == 0)
        return imf_fail(job, IMF_ERR_USAGE, "color-weight and distance-weight cannot both be 0");
    return IMF_OK;
}

/* A model in Lab fits images of any bit depth. A model in sample values fits only its own type,
 * because 16 bits often hold only 12. */
static imf_status load_model(const imf_job *job, const imf_table *table, model *m)
{
    const imf_status status = read_model(job, table, m);
    const image_kind *kind = kind_of(job->in);
    if (status != IMF_OK || kind == m->kind || (m->lab && kind->colors == m->kind->colors))
        return status;
    return imf_fail(job, IMF_ERR_USAGE,
                    "the clusters in %s are for %s images, and this one is %s; put a convert step "
                    "first, or fit again on an image like this",
                    table->path, m->kind->name, kind->name);
}

/* estimate_pass and estimate_work return nanoseconds on one core, from timings of photographs. */
static double estimate_pass(const model *m, int64_t pixels)
{
    const double clusters_per_nanosecond = m->distance_weight > 0 ? 32 : 12;
    return (double)pixels * (2.5 + m->k / clusters_per_nanosecond) * (m->lab ? 4 : 1);
}

/* In a small image the restarts take most of the time. */
static double estimate_work(const kmeans_params *p, const model *m, int64_t pixels)
{
    const bool located = m->distance_weight > 0;
    const double pass = estimate_pass(m, pixels);
    const double summarising_and_painting = 2 * pass;
    if (p->centers)
        return pass + summarising_and_painting;

    const double steps =
        p->tolerance > 0 ? fmin(p->iterations, fmin(4 + m->k / 4.0, 30)) : p->iterations;
    const double restart = (located ? 25.0 : 17.0) * m->k * sample_size(pixels, m->k);
    const double seeding = p->init == INIT_SPACED ? 0 : p->restarts * restart;
    const double refining = worth_listing(m, pixels, p->iterations)
                                ? 4.0 * (double)pixels + steps * pass / 40
                                : steps * pass;
    return seeding + refining + summarising_and_painting;
}

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const kmeans_params *p = job->params;
    kmeans_state *state = job->state;
    model *m = &state->model;
    m->kind = kind_of(job->in);
    m->lab = p->space == SPACE_LAB;
    m->color_weight = p->color_weight;
    m->distance_weight = p->distance_weight;
    m->k = p->k;
    if (p->centers) {
        const imf_status status = load_model(job, p->centers, m);
        if (status != IMF_OK)
            return status;
    }

    plan->flags = IMF_PLAN_REENTRANT;
    plan->alpha = IMF_ALPHA_READ;
    plan->selection = IMF_SELECTION_IGNORED; /* run() writes what belongs outside it */
    if (p->output == OUTPUT_LABELS) {
        plan->output = IMF_OUTPUT_VALUES;
        plan->out->type = m->k <= UINT8_MAX ? IMF_U8 : IMF_U16;
        plan->out->colors = 1;
        plan->range = IMF_RANGE_RESET;
    } else if (p->output == OUTPUT_BOUNDARIES && job->in->type == IMF_F32) {
        plan->range = IMF_RANGE_READ;
    }
    const int64_t pixels = (int64_t)job->selection.width * job->selection.height;
    plan->work = estimate_work(p, m, pixels);
    if (p->stack && !p->centers && imf_slice_count(job->in) > 1) {
        state->layers = plan_layers(job, m, p->seed);
        plan->scans = 1;
        plan->work = estimate_work(p, m, pixels * state->layers.layers) / state->layers.slices +
                     4 * estimate_pass(m, pixels);
    }
    return check_area(job);
}

static imf_status find_clusters(const kmeans_params *p, fit *f)
{
    if (f->points->model->saved)
        return conclude_saved_fit(f);
    if (f->points->count == 0)
        return IMF_OK;
    if (p->init == INIT_SPACED)
        seed_evenly(f->points, f->centers);
    else
        seed_by_restarts(f->points, p->restarts, (uint64_t)p->seed, f->centers);
    const imf_status status = refine_fit(f, p->iterations, p->tolerance);
    if (status != IMF_OK)
        return status;
    return conclude_fit(f);
}

/* Prepares the pixels, and the points that steps go over: the same, or the list of their colours.
 */
static imf_status prepare_points(const imf_job *job, const pixel_source *source, point_set *pixels,
                                 point_set *stepped)
{
    const kmeans_params *p = job->params;
    const model *m = &((const kmeans_state *)job->state)->model;
    imf_status status = gather_points(job, m, source, pixels);
    if (status != IMF_OK)
        return status;
    const bool listed = !m->saved && worth_listing(m, pixels->count, p->iterations);
    status = summarise_points(pixels, !listed || job->wants & IMF_WANT_TABLE);
    *stepped = *pixels;
    if (!listed)
        return status;
    return list_colors(pixels, stepped);
}

static imf_status paint_output(const kmeans_params *p, const fit *f)
{
    if (p->output == OUTPUT_MEAN)
        return paint_means(f);
    if (p->output == OUTPUT_LABELS)
        return paint_labels(f);
    return paint_boundaries(f);
}

/* `f` points to `pixels` and `stepped`. */
static imf_status fit_pixels(const imf_job *job, const pixel_source *source, point_set *pixels,
                             point_set *stepped, fit *f)
{
    imf_status status = prepare_points(job, source, pixels, stepped);
    if (status != IMF_OK)
        return status;
    status = open_fit(pixels, stepped, f);
    if (status != IMF_OK)
        return status;
    return find_clusters(job->params, f);
}

/* Fits the stack after its last slice. run() then treats the clusters as a saved model's. */
static imf_status scan(const imf_job *job)
{
    const kmeans_params *p = job->params;
    kmeans_state *state = job->state;
    if (job->slice == 0) { /* the host may have begun again */
        state->model.k = p->k;
        state->model.saved = state->model.has_colors = false;
    }
    const pixel_source layers = add_to_layers(job, &state->layers);
    if (job->slice < state->layers.slices - 1)
        return job_status(job);
    point_set pixels, stepped;
    fit f;
    const imf_status status = fit_pixels(job, &layers, &pixels, &stepped, &f);
    if (status == IMF_OK && f.numbered > 0) {
        save_fit(&f, &state->layers, &state->model);
        state->steps = f.steps;
    }
    return status;
}

static imf_status run(const imf_job *job)
{
    const kmeans_params *p = job->params;
    const kmeans_state *state = job->state;
    const pixel_source slice = {job->src, job->src_alpha, job->selection_mask, job->selection, 0};
    point_set pixels, stepped;
    fit f;
    imf_status status = fit_pixels(job, &slice, &pixels, &stepped, &f);
    if (status != IMF_OK)
        return status;
    if (state->layers.layers > 0 && !state->model.saved && pixels.count > 0)
        return imf_fail(job, IMF_ERR_USAGE,
                        "so few of the stack's pixels count that a sample of it found none; crop "
                        "it, or fit fewer slices");
    f.steps += state->steps;

    if (job->wants & (IMF_WANT_IMAGE | IMF_WANT_RANGE))
        status = paint_output(p, &f);
    if (status == IMF_OK && job->wants & IMF_WANT_TABLE)
        status = add_table(&f);
    if (status != IMF_OK)
        return status;
    return add_notes(&f);
}

static const imf_filter kmeans = {
    .name = "kmeans",
    .summary = "Cluster pixels by colour and position, and paint each with its cluster's mean",
    .category = "Colour and type",
    .keywords = "cluster, quantize, quantise, posterize, palette, segment",
    .description =
        "Tries several k-means++ starts on a sample, and refines the best on all the pixels. "
        "Pixels that are fully transparent, not finite or outside the selection join no cluster. "
        "Each slice of a stack has a fit of its own, unless stack=true.\n\n"
        "To give a folder one set of classes, fit one typical image, save its table, and pass "
        "that as centers.",
    .example = "k=5 distance-weight=0.3",
    .state_size = sizeof(kmeans_state),
    IMF_PARAMS(kmeans_params, params),
    IMF_COLUMNS(columns),
    .validate = validate,
    .setup = setup,
    .scan = scan,
    .run = run,
};

IMF_PLUGIN("1.1", &kmeans);
