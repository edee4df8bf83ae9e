/* The flood of flood.h by the whole device, for a terrain with an object too large for one block.
 *
 * Each half of a pass is a launch over workers, which are blocks on a GPU. The workers take a list
 * in chunks, and gather what a chunk adds to another list before they append it in one step. */
#ifndef KERNELS_BINARY_WIDE_FLOOD_H
#define KERNELS_BINARY_WIDE_FLOOD_H

#include "flood.h"

/* The summits are sorted as a level above all others. */
enum { SUMMIT_LEVEL = TOP_LEVEL + 1, LEVEL_COUNT };

/* The lists' lengths stay on the device, so that a GPU need not be waited for after each pass.
 * There are two queues, and passes use them and these counters in turn. */
typedef struct list_lengths {
    uint32_t queued[2], set[2];
} list_lengths;

typedef struct wide_step {
    int32_t workers, width;
    int32_t level, direction;
    int32_t turn; /* 0 or 1: the queue that holds the waiting pixels */
} wide_step;

#endif
