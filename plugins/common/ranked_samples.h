/* The samples of given ranks in many planes at once, for a plugin that uses `ranked_samples`. */
#ifndef PLUGINS_COMMON_RANKED_SAMPLES_H
#define PLUGINS_COMMON_RANKED_SAMPLES_H

#include "statistics.h"

typedef struct ranked_pair {
    uint64_t ranks[2]; /* how many of the finite samples come before each */
    float samples[2];  /* of no meaning if there are too few */
} ranked_pair;

/* Fills in the samples of a pair for each plane of a gray region. Waits for the device once. */
imf_status find_ranked_samples(const imf_job *job, region gray, ranked_pair *pairs);

#endif
