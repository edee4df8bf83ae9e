/* The first centres, and new ones for clusters that empty. */
#ifndef KMEANS_SEED_H
#define KMEANS_SEED_H

#include "points.h"

/* How many pixels the restarts run on. */
int sample_size(int64_t pixels, int k);

/* Each fills `centers`, planes as kmeans.h describes. Some centres may coincide. */
void seed_evenly(const point_set *points, imf_buffer centers);
void seed_by_restarts(const point_set *points, int restarts, uint64_t seed, imf_buffer centers);

/* Moves vacant centres to the points farthest from any other. If some stay vacant, because every
 * point then lies on a centre, it sets `*exhausted`. */
imf_status reseed(const point_set *points, imf_buffer centers, bool *exhausted);

#endif
