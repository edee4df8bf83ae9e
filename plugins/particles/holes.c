#include "holes.h"

#include "common/runs.h"

typedef struct background {
    imf_buffer bits, priorities;
    object_runs parts;
} background;

/* The rows between the planes of a tall mask reach its border, so they serve as each plane's. */
static imf_rect area_of(const imf_job *job, imf_buffer bits)
{
    return (imf_rect){0, 0, job->in->width, over_words_of(bits).area.height};
}

static imf_buffer find_priorities(const imf_job *job, const object_runs *objects, imf_rect area)
{
    const imf_buffer priorities = alloc_zeroed(job, IMF_U32, imf_max(objects->object_count, 1));
    if (objects->run_count > 0)
        imf_launch(job, "prioritize_by_top", over_items(objects->run_count), objects->runs, area,
                   priorities);
    return priorities;
}

static background find_background(const imf_job *job, imf_buffer bits)
{
    background found = {.bits = imf_alloc(job, IMF_U32, bits.width, bits.height, 1)};
    imf_fill(job, found.bits, 0);
    imf_launch(job, "invert_bits", over_words_of(bits), bits, found.bits, area_of(job, bits));
    find_objects(job, found.bits, CONNECT_SIDES, &found.parts);
    found.priorities = find_priorities(job, &found.parts, area_of(job, bits));
    return found;
}

imf_status include_holes(const imf_job *job, imf_buffer bits)
{
    const background found = find_background(job, bits);
    if (found.parts.run_count > 0)
        imf_launch(job, "fill_hole_bits", over_items(found.parts.run_count), found.parts.runs,
                   found.priorities, bits);
    imf_release(job, found.parts.runs);
    imf_release(job, found.priorities);
    return job_status(job);
}

imf_status draw_outer_boundaries(const imf_job *job, imf_buffer bits, const object_runs *objects,
                                 imf_buffer numbers)
{
    background found = find_background(job, bits);
    if (found.parts.run_count == 0) /* a launch needs a buffer even if it reads none of it */
        found.parts.runs = alloc_records(job, pixel_run, 1);
    return imf_launch(job, "draw_outer_boundaries", over_items(objects->run_count), objects->runs,
                      numbers, find_priorities(job, objects, area_of(job, bits)), found.bits,
                      found.parts.earlier, found.priorities, found.parts.runs, job->dst);
}
