/* Swaps the rows and columns of planes, for a plugin that uses `transposing`. */
#ifndef PLUGINS_COMMON_TRANSPOSING_H
#define PLUGINS_COMMON_TRANSPOSING_H

#include "common/rounding.h"
#include "common/transpose.h"

#include <imgfilter/plugin.h>

/* `dst` is as wide as `src` is high, and as high as that is wide. */
static inline imf_status transpose(const imf_job *job, imf_buffer src, imf_buffer dst)
{
    const imf_extent squares = imf_over_size(divide_up(dst.width, TRANSPOSE_SIDE),
                                             divide_up(dst.height, TRANSPOSE_SIDE), dst.depth);
    return imf_launch(job, "transpose", squares, src, dst);
}

#endif
