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

static bool touches_edge(const imf_job *job, const particle_set *set, int32_t index)
{
    const shape_sums *shape = &set->shapes[index];
    const imf_rect edge = job->selection;
    return (int32_t)~shape->not_left == edge.x || (int32_t)shape->right == edge.x + edge.width ||
           (int32_t)~shape->not_top == edge.y || (int32_t)shape->bottom == edge.y + edge.height ||
           (excludes_by_shape(job) && set->outlines[index].leaves_shape);
}

static imf_status number_particles(const imf_job *job, particle_set *set)
{
    const particles_params *p = job->params;
    const double max_size = p->max_size < p->min_size ? INFINITY : p->max_size;
    set->numbers = imf_memory(job, sizeof(uint32_t) * set->found.object_count);
    if (!set->numbers)
        return IMF_ERR_MEMORY;
    uint32_t kept = 0;
    for (int32_t i = 0; i < set->found.object_count; i++) {
        const double size = counted_pixels(set, i);
        const bool keeps = size >= p->min_size && size <= max_size &&
                           !(p->exclude_edges && touches_edge(job, set, i));
        set->numbers[i] = keeps ? ++kept : 0;
    }
    return imf_note(job, "count", kept);
}

static imf_status run(const imf_job *job)
{
    particle_set set = {0};
    imf_status status = measure_particles(job, &set);
    if (status == IMF_OK)
        status = number_particles(job, &set);
    if (status == IMF_OK && job->wants & IMF_WANT_TABLE)
        status = add_particle_rows(job, &set);
    if (status == IMF_OK && job->wants & IMF_WANT_IMAGE)
        status = draw_particle_image(job, &set);
    return status;
}

static const imf_filter particles = {
    .name = "particles",
    .summary = "Count and measure the objects of a mask",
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
