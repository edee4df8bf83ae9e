/* Finds the particles of a mask, kept or not, and measures their shapes and outlines.
 *
 * The planes of job->src are labelled together, as one tall mask. */
#ifndef PLUGINS_PARTICLES_ANALYSIS_H
#define PLUGINS_PARTICLES_ANALYSIS_H

#include "particles/particle_limits.h"
#include "portions.h"

typedef struct analysis_request {
    particle_limits limits;
    bool includes_holes, traces_outlines;
    uint32_t stages; /* STAGE_ bits */
    /* job->dst is to show the numbers or the mask of the particles within the limits, and their
     * sizes do not depend on another image. */
    bool may_paint;
} analysis_request;

typedef struct analysis {
    analysis_request request;
    imf_buffer bits, selection_bits; /* the same, unless the selection has a shape */
    object_runs found;
    bool has_painted;       /* job->dst is done already */
    portion part;           /* the particles at hand */
    shape_sums *all_shapes; /* of a small mask, which is measured as it is labelled */
    int32_t *planes;        /* for each particle measured so far, if there are several planes */
} analysis;

static inline int32_t plane_of_particle(const analysis *a, int32_t particle)
{
    return a->planes ? a->planes[particle] : 0;
}

imf_status find_particles(const imf_job *job, analysis_request request, analysis *a);

/* Measures the next portion of the particles into a->part, whose count is 0 after the last. */
imf_status measure_next_particles(const imf_job *job, analysis *a, const measured_image *source);

#endif
