/* The least and greatest sample of some planes, for a plugin that uses `extremes`. */
#ifndef PLUGINS_COMMON_FIND_EXTREMES_H
#define PLUGINS_COMMON_FIND_EXTREMES_H

#include "arrays.h"
#include "common/extremes.h"

#include <imgfilter/plugin.h>

typedef struct sample_range {
    float low, high;
} sample_range;

/* Waits for the device. After a failure it returns the range of an empty image. */
static inline sample_range find_extremes(const imf_job *job, imf_buffer planes)
{
    uint32_t keys[2] = {0, 0};
    const imf_buffer on_device = alloc_zeroed(job, IMF_U32, 2);
    imf_launch(job, "extremes", imf_over(planes), planes, on_device);
    imf_read(job, on_device, keys);
    return (sample_range){extremes_low(keys), extremes_high(keys)};
}

#endif
