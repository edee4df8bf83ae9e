/* The first centres, and new ones for clusters that empty. */
#ifndef PLUGINS_KMEANS_SEED_H
#define PLUGINS_KMEANS_SEED_H

#include "points.h"

/* Returns how many pixels the restarts run on. */
int sample_size(int64_t pixels, int k);

/* These fill `centers`, which is laid out as kmeans.h describes. Some centres may coincide. */
void seed_evenly(const point_set *points, imf_buffer centers);
void seed_by_restarts(const point_set *points, int restarts, uint64_t seed, imf_buffer centers);

/* Moves the centres of empty clusters to the points farthest from any other centre. Sets
 * `*exhausted` if some clusters stay empty, because every point then lies on a centre. */
imf_status reseed(const point_set *points, imf_buffer centers, bool *exhausted);

#endif
