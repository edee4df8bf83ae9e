#ifndef PLUGINS_STACK_FILTERS_H
#define PLUGINS_STACK_FILTERS_H

#include <imgfilter/plugin.h>

extern const imf_filter channel_filter, z_project_filter, substack_filter, concatenate_filter,
    hyperstack_filter, bleach_correction_filter, set_scale_filter;

/* Makes an image's lengths pixels. */
static inline void remove_scale(imf_image *image)
{
    image->unit = image->y_unit = image->z_unit = NULL;
    image->pixel_width = image->pixel_height = 1;
    image->pixel_depth = 0;
}

#endif
