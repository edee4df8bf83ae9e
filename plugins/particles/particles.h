/* The parts of the `particles` filter: measuring, the table, and the image. */
#ifndef PLUGINS_PARTICLES_H
#define PLUGINS_PARTICLES_H

#include "../labels/labels.h"
#include "particles/outline.h"
#include "particles/sums.h"

enum { SHOW_COUNT_MASK, SHOW_OVERLAY, SHOW_MASK };

typedef struct particles_params {
    double min_size, max_size;
    bool exclude_edges;
    const imf_image *redirect;
    int32_t show;
} particles_params;

/* Every object of the mask, whether or not it is kept. The arrays are in host memory. */
typedef struct particle_set {
    imf_buffer bits;
    labels found;
    const shape_sums *shapes;
    const outline *outlines;           /* if the table or exclude-edges needs them */
    const intensity_sums *intensities; /* with redirect */
    const double *float_sums;          /* with redirect to a float image */
    uint32_t *numbers;                 /* from 1 for those kept, else 0 */
} particle_set;

/* Fills in all but the numbers. */
imf_status measure_particles(const imf_job *job, particle_set *set);

/* As in ImageJ, a pixel that is NaN or infinite in the redirect image adds no area. */
static inline uint32_t counted_pixels(const particle_set *set, int32_t index)
{
    return set->intensities ? set->intensities[index].finite : set->shapes[index].pixels;
}

static inline bool excludes_by_shape(const imf_job *job)
{
    const particles_params *p = job->params;
    return p->exclude_edges && job->selection_mask.data;
}

enum { PARTICLE_COLUMNS = 13 };
extern const imf_column particle_columns[PARTICLE_COLUMNS];
imf_status add_particle_rows(const imf_job *job, const particle_set *set);

imf_status plan_particle_image(const imf_job *job, imf_plan *plan);
/* Spends the numbers. */
imf_status draw_particle_image(const imf_job *job, particle_set *set);

#endif
