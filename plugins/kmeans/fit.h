/* Lloyd's algorithm over all the points, and the clusters it ends with. */
#ifndef PLUGINS_KMEANS_FIT_H
#define PLUGINS_KMEANS_FIT_H

#include "points.h"

typedef struct cluster {
    float center[AXES];
    int number; /* from 1; 0 for one that was left without pixels and dropped */
    double pixels, error;
    double mean[AXES]; /* samples as they are held, and positions in pixels */
} cluster;

typedef struct fit {
    const point_set *points;
    const point_set *stepped; /* what steps go over: `points`, or their colour list */
    int k;
    imf_buffer centers; /* where seeding puts them, and where the last ones are */
    cluster *clusters;  /* in the order of `centers`, once the fit is concluded */
    int numbered;       /* how many of them have a number */
    int steps;

    bool exhausted;     /* there are no more distinct points to put a centre on */
    int ahead;          /* steps that are launched before their results are read */
    imf_buffer history; /* centres: planes for those steps and one more, used in rotation */
    int current;        /* the plane that `centers` is */
    imf_buffer sums, totals;
    int copies;
    cluster_totals *results; /* `totals` on the host, after those of the step before */
    float *coordinates;      /* room for `centers` on the host */
} fit;

imf_status open_fit(const point_set *points, const point_set *stepped, fit *f);

/* Takes steps from the seeded centres. */
imf_status refine_fit(fit *f, int iterations, double tolerance);

/* These assign the points for the last time, and measure and number the clusters. conclude_fit
 * takes the refined centres, and conclude_saved_fit those of a saved model. */
imf_status conclude_fit(fit *f);
imf_status conclude_saved_fit(fit *f);

#endif
