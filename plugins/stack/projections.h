/* The ways to make one slice out of many. */
#ifndef PLUGINS_STACK_PROJECTIONS_H
#define PLUGINS_STACK_PROJECTIONS_H

#include <imgfilter/plugin.h>

/* Makes each of the call's slices from the `count` that it needs. `dst` is of the input's type for
 * the greatest, the least and the mean, and of floats for the others. A failure sticks to the job.
 */
typedef void projection_fn(const imf_job *job, int32_t count, imf_buffer dst);

projection_fn project_greatest, project_least, project_mean, project_sum, project_deviation,
    project_median;

#endif
