/* Running sums of an array on the job's device. They turn counts into places in a packed list. */
#ifndef PLUGINS_COMMON_PREFIX_SUMS_H
#define PLUGINS_COMMON_PREFIX_SUMS_H

#include <imgfilter/plugin.h>

/* Replaces each element of a u32 array by the sum of those before it, and waits for the total. */
imf_status prefix_sums(const imf_job *job, imf_buffer values, int32_t *total);

/* Does what prefix_sums does to the first `count` elements, without waiting. Returns the total, on
 * the device, as an array of one. */
imf_buffer launch_prefix_sums(const imf_job *job, imf_buffer values, int32_t count);

#endif
