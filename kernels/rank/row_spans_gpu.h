/* A block's table of the disc_span of each row of a disc, from the top down. */
#ifndef KERNELS_RANK_ROW_SPANS_GPU_H
#define KERNELS_RANK_ROW_SPANS_GPU_H

#include "disc.h"

__shared__ int16_t row_spans[2 * DISC_MAX_REACH + 1];

/* Fills the table. Every thread of the block must call it. */
IMF_FN void share_spans(disc window)
{
    const int threads = blockDim.x * blockDim.y;
    for (int i = threadIdx.y * blockDim.x + threadIdx.x; i <= 2 * window.reach; i += threads)
        row_spans[i] = disc_span(window, i - window.reach);
    __syncthreads();
}

#endif
