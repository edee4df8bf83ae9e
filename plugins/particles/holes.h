/* Fills particles' holes, and draws their outer boundaries. kernels/particles/holes.c has the idea.
 */
#ifndef PLUGINS_PARTICLES_HOLES_H
#define PLUGINS_PARTICLES_HOLES_H

#include "../common/objects.h"

/* Sets the bits of a mask that its objects enclose. */
imf_status include_holes(const imf_job *job, imf_buffer bits);

/* Draws on job->dst the outer boundary of each object whose element of `numbers` is not 0. */
imf_status draw_outer_boundaries(const imf_job *job, imf_buffer bits, const object_runs *objects,
                                 imf_buffer numbers);

#endif
