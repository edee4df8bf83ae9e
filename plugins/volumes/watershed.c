/* watershed-3d: splits touching objects at the passes of their distance map. The peaks are cut
 * down by the tolerance, and each voxel follows its steepest way up to one of them. */
#include "distances.h"
#include "filters.h"

#include "volumes/watershed.h"

/* The heights, and a little for the mask's bits and the sets of voxels. */
static const double BYTES_PER_VOXEL = DISTANCE_BYTES_PER_VOXEL + sizeof(int32_t) + 1;

typedef struct watershed_params {
    double tolerance;
    bool calibrated;
    int32_t type;
} watershed_params;

static const imf_param params[] = {
    {IMF_FLOAT(watershed_params, tolerance), .min = 0, .max = 1e5, .initial = 0.5,
     .help = "How much thicker than its neck a part must be to be split off, as a radius in a "
             "voxel's shortest sides"},
    CALIBRATED_PARAM(watershed_params),
    LABEL_TYPE_PARAM(watershed_params),
};

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const watershed_params *p = job->params;
    plan_labels(plan, p->type);
    plan->work *= 60;
    plan_whole_volumes(job, plan, BYTES_PER_VOXEL);
    return find_metric(job, p->calibrated, job->state);
}

/* The arrays have an element for each voxel, and each takes the memory of an earlier one. */
typedef struct watershed {
    voxel_set foreground;
    next_round next;
    imf_buffer steps;
    imf_buffer heights, relief, supplies, ways, parents;
} watershed;

static imf_buffer upload_steps(const imf_job *job, side_squares sides)
{
    const volume_size size = size_of_volume(job->in);
    neighbor_step steps[STEP_COUNT];
    for (int i = 0; i < STEP_COUNT; i++) {
        const int dx = i % 3 - 1, dy = i / 3 % 3 - 1, dz = i / 9 - 1;
        const int64_t rows = (int64_t)dz * size.height + dy;
        const int64_t square = sides.x * dx * dx + sides.y * dy * dy + sides.z * dz * dz;
        steps[i] = (neighbor_step){dx, (int32_t)rows, (int32_t)(rows * size.width + dx),
                                   (int32_t)integer_root(square)};
    }
    return upload_records(job, steps, STEP_COUNT);
}

static imf_buffer as_type(imf_buffer array, imf_type type)
{
    array.type = type;
    return array;
}

static void measure_heights(const imf_job *job, watershed *w)
{
    const voxel_metric *metric = job->state;
    w->heights = alloc_for_voxels(job, IMF_I32);
    imf_buffer plane = w->heights;
    plane.width = job->src.width;
    plane.height = job->src.height * job->src.depth;
    plane.pitch = (int64_t)plane.width * imf_type_size(plane.type);

    const distance_arrays spent = measure_distances(job, w->foreground.bits, *metric, plane);
    w->steps = upload_steps(job, metric->squares);
    w->relief = as_type(spent.stack, IMF_I32);
    w->ways = w->supplies = as_type(spent.squares, IMF_U64);
    w->parents = as_type(w->heights, IMF_U32);
}

static void cut_peaks(const imf_job *job, watershed *w)
{
    const watershed_params *p = job->params;
    const int tolerance = (int)floor(p->tolerance * UNITS_IN_SHORTEST_SIDE + 0.5);
    launch_voxels(job, "start_relief", w->foreground, w->steps, w->heights, tolerance, w->relief,
                  w->supplies);
    for (voxel_set round = w->foreground; round.word_count > 0; round = take_round(job, &w->next))
        launch_voxels(job, "raise_relief", round, w->steps, w->heights, as_type(w->relief, IMF_U32),
                      w->supplies, w->next.pending, w->next.list, w->next.tally);
}

static void find_regions(const imf_job *job, watershed *w)
{
    next_round *next = &w->next;
    launch_voxels(job, "find_slopes", w->foreground, w->steps, w->relief, w->ways, w->parents);
    launch_voxels(job, "enter_plateaus", w->foreground, w->steps, w->relief, w->ways, next->pending,
                  next->list, next->tally);
    for (voxel_set round = take_round(job, next); round.word_count > 0;
         round = take_round(job, next)) {
        const uint64_t settled = next->best - UNITS_IN_SHORTEST_SIDE;
        launch_voxels(job, "cross_plateaus", round, w->steps, w->relief, settled, w->ways,
                      next->pending, next->list, next->tally);
    }
    launch_voxels(job, "join_regions", w->foreground, w->steps, w->relief, w->ways, w->parents);
}

static imf_status number_regions(const imf_job *job, const watershed *w)
{
    const imf_buffer roots = alloc_for_words(job, w->foreground);
    const imf_buffer earlier = alloc_for_words(job, w->foreground);
    int32_t count = 0;
    launch_voxels(job, "mark_regions", w->foreground, w->parents, roots, earlier);
    prefix_sums(job, earlier, &count);
    imf_note(job, "count", count);
    check_label_count(job, job->dst.type, count);
    return launch_voxels(job, "paint_regions", w->foreground, w->parents, roots, earlier,
                         as_one_plane(job->dst));
}

static imf_status run(const imf_job *job)
{
    imf_fill(job, job->dst, 0);
    watershed w = {.foreground = list_voxels(job, pack_volume_foreground(job), ALL_FOREGROUND)};
    if (w.foreground.word_count == 0)
        return imf_note(job, "count", 0);
    w.next = prepare_rounds(job, w.foreground);
    measure_heights(job, &w);
    cut_peaks(job, &w);
    find_regions(job, &w);
    return number_regions(job, &w);
}

const imf_filter watershed_3d_filter = {
    .name = "watershed-3d",
    .summary = "Split a mask's touching objects in three dimensions, and number them",
    .category = "Volumes",
    .keywords = "split, separate, touching, nuclei, distance transform watershed, volume",
    .description = "Objects are split at their necks. Every foreground voxel gets a label, and "
                   "unlike `watershed` it draws no dividing line, so follow it with `regions-3d`. "
                   "Raise the tolerance if objects fall into pieces, and lower it if touching "
                   "ones stay joined.",
    .example = "tolerance=0.5",
    .accepts = IMF_MASK,
    .state_size = sizeof(voxel_metric),
    IMF_PARAMS(watershed_params, params),
    .setup = setup,
    .run = run,
};
