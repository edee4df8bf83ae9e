#include "particles.h"

static const imf_param params[] = {
    {IMF_FLOAT(particles_params, min_size), .unit = "px", .min = 0, .max = INFINITY,
     .help = "Leave out particles of fewer pixels, whatever the calibration"},
    {IMF_FLOAT(particles_params, max_size), .unit = "px", .flags = IMF_MAY_BE_INFINITE, .min = 0,
     .max = INFINITY, .initial = INFINITY,
     .help = "Leave out particles of more pixels; below min-size it sets no limit"},
    {IMF_BOOL(particles_params, exclude_edges),
     .help = "Leave out particles that touch the edge of the image or of the selection"},
    {IMF_IMAGE(particles_params, redirect),
     .help = "The image whose values Mean, Min and Max describe; by default the mask itself"},
    {IMF_CHOICE(particles_params, show), .choices = "count-mask|overlay|mask",
     .help = "The output image: the particles' numbers, their outlines in colour on the redirect "
             "image or the chain's input, or a mask of those kept"},
};

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    plan->selection = IMF_SELECTION_IGNORED;
    plan->range = IMF_RANGE_RESET;
    plan->work *= 1.5;
    const imf_status status = check_labelling_size(job);
    return status == IMF_OK ? plan_particle_image(job, plan) : status;
}

static bool touches_edge(const imf_job *job, const portion *part, int32_t i)
{
    const shape_sums *shape = &part->shapes[i];
    const imf_rect edge = job->selection;
    return (int32_t)~shape->not_left == edge.x || (int32_t)shape->right == edge.x + edge.width ||
           (int32_t)~shape->not_top == edge.y || (int32_t)shape->bottom == edge.y + edge.height ||
           (excludes_by_shape(job) && part->outlines[i].leaves_shape);
}

static void number_particles(const imf_job *job, particle_set *set, const portion *part)
{
    const particles_params *p = job->params;
    const double max_size = p->max_size < p->min_size ? INFINITY : p->max_size;
    for (int32_t i = 0; i < part->count; i++) {
        const double size = counted_pixels(set, part, i);
        const bool keeps = size >= p->min_size && size <= max_size &&
                           !(p->exclude_edges && touches_edge(job, part, i));
        set->numbers[part->first + i] = keeps ? ++set->kept : 0;
    }
}

/* Each portion takes a pass over all the runs, so portions grow with the image. */
enum { PIXELS_PER_HELD_OBJECT = 32, MIN_PORTION = 1 << 16 };

static imf_status finish_portion(const imf_job *job, const particle_set *set, const portion *part)
{
    const imf_status status =
        job->wants & IMF_WANT_TABLE ? add_particle_rows(job, set, part) : IMF_OK;
    imf_release(job, part->shape_records);
    imf_release(job, part->outline_records);
    return status;
}

static imf_status run(const imf_job *job)
{
    particle_set set = {0};
    imf_status status = find_particles(job, &set);
    if (status != IMF_OK)
        return status;
    const int32_t total = set.found.object_count;
    const int32_t most =
        imf_max(job->in->width * job->in->height / PIXELS_PER_HELD_OBJECT, MIN_PORTION);
    set.numbers = imf_memory(job, sizeof(uint32_t) * total);
    if (!set.numbers)
        return IMF_ERR_MEMORY;

    portion part = {0};
    for (int32_t first = 0; first < total; first += most) {
        finish_portion(job, &set, &part);
        part = (portion){.first = first, .count = imf_min(most, total - first)};
        if ((status = measure_portion(job, &set, &part)) != IMF_OK)
            return status;
        number_particles(job, &set, &part);
    }
    imf_note(job, "count", set.kept);
    /* A GPU draws while the host makes the last rows, which are usually all of them. */
    if (job->wants & IMF_WANT_IMAGE)
        status = draw_particle_image(job, &set);
    return status == IMF_OK ? finish_portion(job, &set, &part) : status;
}

static const imf_filter particles = {
    .name = "particles",
    .summary = "Count and measure the objects of a mask",
    .category = "Measuring",
    .keywords = "count, objects, cells, blobs, label, connected components",
    .imagej = "Analyze > Analyze Particles",
    .description =
        "A particle is a set of foreground pixels that touch at sides or corners; its holes are "
        "not part of it. Those kept are numbered from 1 in the order of their first pixels, row "
        "by row. The count mask is 16-bit, and shows 65535 for every number from there on.\n\n"
        "Lengths and areas are in a TIFF's calibrated unit, and otherwise in pixels. As in "
        "ImageJ, the redirect image's calibration replaces the mask's in every column but "
        "Perim., and its NaN and infinite pixels add no area.",
    .example = "min-size=30 exclude-edges=true",
    .accepts = IMF_MASK,
    IMF_PARAMS(particles_params, params),
    IMF_COLUMNS(particle_columns),
    .setup = setup,
    .run = run,
};

IMF_PLUGIN("1.0", &particles);
