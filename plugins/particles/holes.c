#include "holes.h"

#include "common/runs.h"

typedef struct background {
    imf_buffer bits, ranks;
    labels parts;
} background;

static imf_buffer rank_objects(const imf_job *job, const labels *objects)
{
    const imf_buffer ranks = alloc_zeroed(job, IMF_U32, imf_max(objects->object_count, 1));
    if (objects->run_count > 0)
        imf_launch(job, "rank_by_top", over_items(objects->run_count), objects->runs,
                   whole_image(job), ranks);
    return ranks;
}

static background find_background(const imf_job *job, imf_buffer bits)
{
    background found = {.bits = alloc_bits(job)};
    imf_launch(job, "invert_bits", over_words(job), bits, found.bits, whole_image(job));
    find_objects(job, found.bits, CONNECT_SIDES, &found.parts);
    found.ranks = rank_objects(job, &found.parts);
    return found;
}

imf_status fill_holes(const imf_job *job, imf_buffer bits)
{
    const background found = find_background(job, bits);
    if (found.parts.run_count > 0)
        imf_launch(job, "fill_hole_bits", over_items(found.parts.run_count), found.parts.runs,
                   found.ranks, bits);
    imf_release(job, found.parts.runs);
    imf_release(job, found.ranks);
    return job_status(job);
}

imf_status draw_outer_boundaries(const imf_job *job, imf_buffer bits, const labels *objects,
                                 imf_buffer numbers)
{
    background found = find_background(job, bits);
    if (found.parts.run_count == 0) /* a launch needs a buffer even if it reads none of it */
        found.parts.runs = alloc_records(job, pixel_run, 1);
    return imf_launch(job, "draw_outer_boundaries", over_items(objects->run_count), objects->runs,
                      numbers, rank_objects(job, objects), found.bits, found.parts.earlier,
                      found.ranks, found.parts.runs, job->dst);
}
