/* The particles-3d filter, which finds and numbers objects as Fiji's 3D Objects Counter does. */
#include "../common/refusals.h"
#include "filters.h"
#include "volume_table.h"

#include "particles/particle_limits.h"

enum { CONNECTIVITY_26, CONNECTIVITY_6 };

/* Runs and their objects take this much in a mask of blobs, and several times more in noise. */
static const double BYTES_PER_VOXEL = 2;

typedef struct particles_3d_params {
    int32_t connectivity, type;
    double min_size, max_size;
    bool exclude_edges;
    const imf_image *redirect;
} particles_3d_params;

static const imf_param params[] = {
    {IMF_CHOICE(particles_3d_params, connectivity), .choices = "26|6",
     .help = "Whether voxels are joined by faces, edges and corners, or by faces only"},
    {IMF_FLOAT(particles_3d_params, min_size), .unit = "voxels", .min = 0, .max = INFINITY,
     .help = "Leave out smaller particles"},
    {IMF_FLOAT(particles_3d_params, max_size), .flags = IMF_MAY_BE_INFINITE, .unit = "voxels",
     .min = 0, .max = INFINITY, .initial = INFINITY,
     .help = "Leave out larger particles; below min-size it sets no limit"},
    {IMF_BOOL(particles_3d_params, exclude_edges),
     .help = "Leave out particles that touch a face of the volume"},
    {IMF_IMAGE(particles_3d_params, redirect),
     .help = "The image whose values are measured; by default the mask itself"},
    LABEL_TYPE_PARAM(particles_3d_params),
};

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const particles_3d_params *p = job->params;
    plan_labels(plan, p->type);
    plan->work *= 2;
    check_palette_decided(job, job->in);
    check_volume_table(job, p->redirect ? p->redirect : job->in);
    return plan_whole_volumes(job, plan, BYTES_PER_VOXEL);
}

static bool is_kept(const imf_job *job, const volume_sums *shape)
{
    const particles_3d_params *p = job->params;
    if (shape->voxels < p->min_size || (shape->voxels > p->max_size && p->max_size >= p->min_size))
        return false;
    int32_t least[3], end[3];
    for (int axis = 0; axis < 3; axis++) {
        least[axis] = (int32_t)~shape->not_least[axis];
        end[axis] = (int32_t)shape->end[axis];
    }
    return !p->exclude_edges || !touches_border(size_of_volume(job->in), least, end);
}

/* Gives each object its raw sample in `samples`, or 0 if it is left out. Returns how many are
 * kept. `table` may be NULL. */
static int32_t number_particles(const imf_job *job, const object_runs *found, volume_table *table,
                                uint32_t *samples)
{
    const particles_3d_params *p = job->params;
    int32_t kept = 0;
    volume_portion part = start_portions(job, table ? p->redirect : NULL);
    while (next_volume_portion(job, found, &part)) {
        for (int32_t i = 0; i < part.count; i++) {
            const int32_t object = part.first + i;
            samples[object] = 0;
            if (!is_kept(job, &part.shapes[i]))
                continue;
            kept++;
            samples[object] = sample_for_number(job->dst.type, (uint32_t)kept);
            if (table)
                add_volume_row(table, &part, i, kept);
        }
    }
    if (table)
        flush_volume_table(table);
    return kept;
}

static imf_status run(const imf_job *job)
{
    const particles_3d_params *p = job->params;
    const connectivity connect =
        p->connectivity == CONNECTIVITY_6 ? CONNECT_SIDES : CONNECT_SIDES_AND_CORNERS;
    const bool has_table = job->wants & IMF_WANT_TABLE, has_image = job->wants & IMF_WANT_IMAGE;
    if (has_image)
        imf_fill(job, job->dst, 0);
    object_runs found;
    find_volume_objects(job, pack_volume_foreground(job), connect, &found);
    if (job_status(job) != IMF_OK || found.object_count == 0)
        return imf_note(job, "count", 0);

    volume_table table;
    uint32_t *samples = imf_memory(job, sizeof *samples * found.object_count);
    if (has_table)
        open_volume_table(&table, job);
    if (!samples || job_status(job) != IMF_OK)
        return job_status(job);
    const int32_t kept = number_particles(job, &found, has_table ? &table : NULL, samples);
    const imf_status status = imf_note(job, "count", kept);
    if (status != IMF_OK || !has_image)
        return status;
    check_label_count(job, job->dst.type, kept);
    return paint_volume_objects(job, &found, imf_upload(job, IMF_U32, samples, found.object_count));
}

const imf_filter particles_3d_filter = {
    .name = "particles-3d",
    .summary = "Count, number and measure the objects of a mask in three dimensions",
    .category = "Volumes",
    .keywords = "3d objects counter, connected components, label, count, spots, volume",
    .description = "Each channel and time point is a volume of its own. Its particles are "
                   "numbered from 1 in the order of their first voxels, and each gives a row. "
                   "Lengths and volumes are in the mask's units; size limits are in voxels.",
    .example = "min-size=10 redirect=@input",
    .accepts = IMF_MASK,
    IMF_PARAMS(particles_3d_params, params),
    IMF_COLUMNS(volume_columns),
    .setup = setup,
    .run = run,
};
