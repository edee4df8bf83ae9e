#ifndef PLUGINS_RANK_FILTERS_H
#define PLUGINS_RANK_FILTERS_H

#include <imgfilter/plugin.h>

extern const imf_filter top_hat_filter, local_threshold_filter;

#endif
