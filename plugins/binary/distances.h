/* The distance map of ImageJ's EDM class, for the filters that show it or build on it. */
#ifndef PLUGINS_BINARY_DISTANCES_H
#define PLUGINS_BINARY_DISTANCES_H

#include "../common/objects.h"

/* The parameters of the filters whose output is distances, and their share of setup(). */
typedef struct distance_params {
    int32_t type;
} distance_params;
extern const imf_param distance_param_table[1];
imf_status plan_distances(const imf_job *job, imf_plan *plan);

/* Returns the squares of a mask's distance map, laid out as binary/distance.h says. */
imf_buffer squared_distances(const imf_job *job, imf_buffer mask);

/* The same, for a caller that has packed the mask's foreground already. A GPU reads only that. */
imf_buffer squared_distances_of_packed(const imf_job *job, imf_buffer mask, imf_buffer bits);

/* Returns the distance map's share of plan->work, for each pixel. Its sweeps use two threads at
 * most, so the rest stand idle. */
static inline double distance_work(const imf_job *job)
{
    return 3.0 * (job->threads > 2 ? job->threads : 2);
}

#endif
