/* The samples that an image shows as black and as white. */
#ifndef PLUGINS_DRAWING_BLACK_AND_WHITE_H
#define PLUGINS_DRAWING_BLACK_AND_WHITE_H

#include "../common/integers.h"

/* For the setup() of a filter that calls shown_as. */
static inline void plan_black_and_white(const imf_job *job, imf_plan *plan)
{
    if (job->in->type != IMF_U8)
        plan->range = IMF_RANGE_READ;
}

/* Returns the sample that is shown as white, or as black. */
static inline float shown_as(const imf_job *job, bool white)
{
    const bool is_high = white != has_inverting_lut(job->in);
    if (job->in->type == IMF_U8)
        return is_high ? UINT8_MAX : 0;
    return (float)(is_high ? job->range_high : job->range_low);
}

#endif
