/* Copies of whole rows. */
#ifndef PLUGINS_COMMON_COPYING_H
#define PLUGINS_COMMON_COPYING_H

#include <imgfilter/plugin.h>

/* As imf_copy, for pitched planes that have not been cropped at their sides. It takes in the rows'
 * padding, since a GPU copies one run of bytes twice as fast as rows with gaps between them. */
static inline imf_status copy_whole_rows(const imf_job *job, imf_buffer to, imf_buffer from)
{
    if (job->device != IMF_DEVICE_CPU && to.data && to.pitch == from.pitch && to.pitch <= INT32_MAX)
        to.width = from.width = (int32_t)to.pitch / imf_type_size(to.type);
    return imf_copy(job, to, from);
}

#endif
