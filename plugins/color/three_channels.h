/* For the filters that make three gray channels of each slice of a colour image. */
#ifndef PLUGINS_COLOR_THREE_CHANNELS_H
#define PLUGINS_COLOR_THREE_CHANNELS_H

#include <imgfilter/plugin.h>

static inline void plan_three_channels(imf_plan *plan)
{
    plan->out->colors = 1;
    plan->out->channels *= 3;
    plan->whole_stack = true;
    plan->range = IMF_RANGE_RESET;
}

static inline imf_slices needs_for_three_channels(const imf_job *job, const imf_image *image,
                                                  int32_t slice)
{
    (void)job;
    (void)image;
    return (imf_slices){slice / 3, 1, 1};
}

#endif
