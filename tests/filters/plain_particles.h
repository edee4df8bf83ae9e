/* Particles by flood fill, pixel by pixel. */
#ifndef FILTERS_PLAIN_PARTICLES_H
#define FILTERS_PLAIN_PARTICLES_H

#include "masks.h"

typedef struct plain_particle {
    double area, sum_x, sum_y, perimeter;
    int left, top, right, bottom; /* all included */
    double sum, min, max;         /* of the intensities */
} plain_particle;

typedef struct plain_particles {
    int count;
    plain_particle *list;
    int *labels; /* for each pixel, its particle's index plus 1, or 0 */
} plain_particles;

plain_particles find_plain_particles(const memory_image *mask, const memory_image *intensities);
void free_plain_particles(plain_particles *found);

#endif
