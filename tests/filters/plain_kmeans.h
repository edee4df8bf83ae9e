/* k-means as a textbook has it, in double precision. */
#ifndef FILTERS_PLAIN_KMEANS_H
#define FILTERS_PLAIN_KMEANS_H

#include "support/images.h"

enum { PLAIN_AXES = 5 };

/* Colour as samples or Lab, then position as a fraction of the longer side. */
typedef struct plain_point {
    double at[PLAIN_AXES];
} plain_point;

typedef struct plain_problem {
    const memory_image *image;
    imf_rect area;
    bool lab;
    double color_weight, distance_weight;
} plain_problem;

/* Whether the pixel is in the area, finite and not transparent. */
bool plain_counts(const plain_problem *p, int x, int y);

plain_point plain_point_at(const plain_problem *p, int x, int y);
double plain_distance(const plain_problem *p, plain_point a, plain_point b);
int plain_nearest(const plain_problem *p, plain_point point, const plain_point *centers, int k);

/* Takes `steps` steps from evenly spaced pixels. False if a cluster empties. */
bool plain_lloyd(const plain_problem *p, int steps, plain_point *centers, int k);

#endif
