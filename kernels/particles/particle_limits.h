/* Decides which particles are kept, on the host or in a kernel. */
#ifndef KERNELS_PARTICLES_PARTICLE_LIMITS_H
#define KERNELS_PARTICLES_PARTICLE_LIMITS_H

#include "sums.h"

typedef struct particle_limits {
    double min_size, max_size; /* in pixels */
    double min_circularity, max_circularity;
    imf_rect area; /* the selection's bounds */
    int32_t exclude_edges;
} particle_limits;

IMF_FN bool limits_circularity(particle_limits limits)
{
    return limits.min_circularity > 0 || limits.max_circularity < 1;
}

IMF_FN double circularity_of(double area, double perimeter)
{
    const double circularity = perimeter == 0 ? 0 : 4 * IMF_PI * (area / (perimeter * perimeter));
    return circularity > 1 ? 1 : circularity;
}

IMF_FN bool touches_edge(const shape_sums *shape, imf_rect area)
{
    const imf_rect own = bounds_of(shape);
    return own.x == area.x || own.x + own.width == area.x + area.width || own.y == area.y ||
           own.y + own.height == area.y + area.height || shape->outline.leaves_shape;
}

/* `size` is the number of the particle's pixels that are measured. */
IMF_FN bool is_within_limits(const shape_sums *shape, double size, particle_limits limits)
{
    if (size < limits.min_size || size > limits.max_size)
        return false;
    if (limits.exclude_edges && touches_edge(shape, limits.area))
        return false;
    if (!limits_circularity(limits))
        return true;
    const double circularity = circularity_of(size, perimeter_of(shape->outline, 1, 1));
    return circularity >= limits.min_circularity && circularity <= limits.max_circularity;
}

/* Returns the raw sample that shows a particle's number, which is 0 if it is not kept: the number
 * itself, or 255 in a mask. */
IMF_FN uint32_t sample_for_number(imf_type type, uint32_t number)
{
    if (type == IMF_F32)
        return imf_float_bits((float)number);
    return type == IMF_U8 && number ? 255 : number;
}

#endif
