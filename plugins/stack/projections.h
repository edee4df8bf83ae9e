/* The ways to make one slice out of many. */
#ifndef PLUGINS_STACK_PROJECTIONS_H
#define PLUGINS_STACK_PROJECTIONS_H

#include <imgfilter/plugin.h>

/* Writes all of `dst`, which is of the input's type for the greatest, the least and the mean, and
 * of floats for the others. A failure sticks to the job. */
typedef void projection_fn(const imf_job *job, imf_slices slices, imf_buffer dst);

projection_fn project_greatest, project_least, project_mean, project_sum, project_deviation,
    project_median;

#endif
