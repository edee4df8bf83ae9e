#ifndef PLUGINS_STACK_FILTERS_H
#define PLUGINS_STACK_FILTERS_H

#include <imgfilter/plugin.h>

extern const imf_filter channel_filter, z_project_filter, substack_filter, concatenate_filter,
    hyperstack_filter, bleach_correction_filter, set_scale_filter;

#endif
