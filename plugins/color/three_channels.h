/* For the filters that make three gray channels of each slice of a colour image. */
#ifndef PLUGINS_COLOR_THREE_CHANNELS_H
#define PLUGINS_COLOR_THREE_CHANNELS_H

#include <imgfilter/plugin.h>

/* src and dst then have three planes for each slice of the input. */
static inline void plan_three_channels(imf_plan *plan)
{
    plan->out->colors = 1;
    plan->out->channels *= 3;
    plan->flags = IMF_PLAN_SPLITS | IMF_PLAN_PLANE_BY_PLANE | IMF_PLAN_REENTRANT;
    plan->range = IMF_RANGE_RESET;
}

static inline imf_extent over_pixels(imf_buffer colors)
{
    return imf_over_size(colors.width, colors.height, colors.depth / 3);
}

#endif
