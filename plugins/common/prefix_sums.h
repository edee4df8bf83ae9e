/* Running sums of an array on the job's device. They turn counts into places in a packed list. */
#ifndef PLUGINS_COMMON_PREFIX_SUMS_H
#define PLUGINS_COMMON_PREFIX_SUMS_H

#include <imgfilter/plugin.h>

/* Replaces each element of a u32 array by the sum of those before it, and waits for the total. */
imf_status prefix_sums(const imf_job *job, imf_buffer values, int32_t *total);

/* Does what prefix_sums does, without waiting. */
void launch_prefix_sums(const imf_job *job, imf_buffer values);

/* For kernels that take their sums themselves, as common/prefix_sum.h says: an array for the totals
 * of the chunks of `count` words. imf_over of it is the extent of those kernels. */
imf_buffer alloc_chunk_totals(const imf_job *job, int32_t count);

/* Waits for the totals, and adds them up. */
imf_status read_total(const imf_job *job, imf_buffer chunk_totals, int32_t *total);

#endif
