#ifndef PLUGINS_COLOR_FILTERS_H
#define PLUGINS_COLOR_FILTERS_H

#include <imgfilter/plugin.h>

extern const imf_filter merge_channels_filter, stack_to_rgb_filter, color_stack_filter, lut_filter,
    display_range_filter, apply_lut_filter, color_deconvolution_filter;

/* Plans an output with three gray channels for each slice of a colour image. */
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
