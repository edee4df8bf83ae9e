#ifndef PLUGINS_DRAWING_FILTERS_H
#define PLUGINS_DRAWING_FILTERS_H

#include <imgfilter/plugin.h>

extern const imf_filter clear_filter, clear_outside_filter, fill_filter, paste_filter,
    scale_bar_filter;

#endif
