/* The parts of the `particles` filter: measuring, the table, and the image. */
#ifndef PLUGINS_PARTICLES_H
#define PLUGINS_PARTICLES_H

#include "../common/labels.h"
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
    imf_buffer bits, selection_bits; /* the same, unless the selection has a shape */
    labels found;
    const intensity_sums *intensities; /* with redirect */
    uint32_t *numbers;                 /* from 1 for those kept, else 0 */
    uint32_t kept;
} particle_set;

/* Shapes and outlines take the most memory, so they are held for only some objects at a time. */
typedef struct portion {
    int32_t first, count;
    const shape_sums *shapes;
    const outline *outlines;                   /* if the table or exclude-edges needs them */
    imf_buffer shape_records, outline_records; /* those two on the device */
} portion;

/* Fills in all but the numbers. */
imf_status find_particles(const imf_job *job, particle_set *set);

/* Fills in all after `count`. */
imf_status measure_portion(const imf_job *job, const particle_set *set, portion *part);

/* As in ImageJ, a pixel that is NaN or infinite in the redirect image adds no area. */
static inline uint32_t counted_pixels(const particle_set *set, const portion *part, int32_t i)
{
    return set->intensities ? set->intensities[part->first + i].finite : part->shapes[i].pixels;
}

static inline bool excludes_by_shape(const imf_job *job)
{
    const particles_params *p = job->params;
    return p->exclude_edges && job->selection_mask.data;
}

enum { PARTICLE_COLUMNS = 13 };
extern const imf_column particle_columns[PARTICLE_COLUMNS];
imf_status add_particle_rows(const imf_job *job, const particle_set *set, const portion *part);

imf_status plan_particle_image(const imf_job *job, imf_plan *plan);
/* Afterwards the numbers tell only which particles are kept. */
imf_status draw_particle_image(const imf_job *job, particle_set *set);

#endif
