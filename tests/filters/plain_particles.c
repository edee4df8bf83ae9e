#include "plain_particles.h"

#include <math.h>
#include <stdlib.h>

/* Walks the edges of pixels: the one in hand is on the side `facing` of pixel (x, y). */
static double perimeter_from(const memory_image *mask, int first_x, int first_y)
{
    while (is_foreground(mask, first_x + 1, first_y))
        first_x++;
    int x = first_x, y = first_y, facing = 2, length = 0, side = 0, counted = 0;
    bool last_counted = false;
    do {
        const int along = (facing + 2) % 8, diagonal = (facing + 1) % 8, was_facing = facing;
        length++;
        side++;
        if (is_foreground(mask, x + step_x[diagonal], y + step_y[diagonal])) {
            x += step_x[diagonal];
            y += step_y[diagonal];
            facing = (facing + 6) % 8;
        } else if (is_foreground(mask, x + step_x[along], y + step_y[along])) {
            x += step_x[along];
            y += step_y[along];
        } else {
            facing = along;
        }
        if (facing != was_facing) {
            last_counted = side > 1 || !last_counted;
            counted += last_counted;
            side = 0;
        }
    } while (x != first_x || y != first_y || facing != 2);
    return length - counted * (2 - sqrt(2));
}

static void add_pixel(plain_particle *particle, int x, int y, double value)
{
    particle->area++;
    particle->sum_x += x;
    particle->sum_y += y;
    particle->left = x < particle->left ? x : particle->left;
    particle->right = x > particle->right ? x : particle->right;
    particle->bottom = y > particle->bottom ? y : particle->bottom;
    particle->sum += value;
    particle->min = fmin(particle->min, value);
    particle->max = fmax(particle->max, value);
}

static void fill_particle(plain_particles *found, const memory_image *mask,
                          const memory_image *intensities, int *stack)
{
    const int width = width_of(mask);
    plain_particle *particle = &found->list[found->count++];
    *particle = (plain_particle){.left = width, .top = stack[0] / width};
    particle->min = INFINITY;
    particle->max = -INFINITY;
    particle->perimeter = perimeter_from(mask, stack[0] % width, stack[0] / width);
    found->labels[stack[0]] = found->count;
    for (int depth = 1; depth-- > 0;) {
        const int x = stack[depth] % width, y = stack[depth] / width;
        add_pixel(particle, x, y, sample_at(intensities, x, y, 0));
        for (int d = 0; d < 8; d++) {
            const int next = (y + step_y[d]) * width + x + step_x[d];
            if (is_foreground(mask, x + step_x[d], y + step_y[d]) && !found->labels[next]) {
                found->labels[next] = found->count;
                stack[depth++] = next;
            }
        }
    }
}

plain_particles find_plain_particles(const memory_image *mask, const memory_image *intensities)
{
    const int width = width_of(mask), area = width * height_of(mask);
    plain_particles found = {0, new_array(area / 2 + 1, sizeof(plain_particle)),
                             new_array(area, sizeof(int))};
    int *stack = new_array(area, sizeof(int));
    for (int at = 0; at < area; at++) {
        stack[0] = at;
        if (is_foreground(mask, at % width, at / width) && !found.labels[at])
            fill_particle(&found, mask, intensities, stack);
    }
    free(stack);
    return found;
}

void free_plain_particles(plain_particles *found)
{
    free(found->list);
    free(found->labels);
}
