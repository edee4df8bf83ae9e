/* Where a slice lies in a hyperstack, in which the channel varies fastest, and then the depth. */
#ifndef PLUGINS_COMMON_SLICE_POSITION_H
#define PLUGINS_COMMON_SLICE_POSITION_H

#include <imgfilter/plugin.h>

typedef struct slice_position {
    int32_t channel, z, frame; /* from 0 */
} slice_position;

static inline slice_position position_of_slice(const imf_image *image, int32_t slice)
{
    const int32_t plane = slice / image->channels;
    return (slice_position){slice % image->channels, plane % image->depth, plane / image->depth};
}

#endif
