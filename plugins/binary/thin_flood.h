/* Floods the rest of a level on one core. Along something thin, a flood sets a pixel or two in each
 * pass, which leaves nothing to share out. This keeps a queue of just the words that may change. */
#ifndef PLUGINS_BINARY_THIN_FLOOD_H
#define PLUGINS_BINARY_THIN_FLOOD_H

#include <imgfilter/plugin.h>

#include "binary/flood.h"

/* Host memory that the levels of one flood share. It starts as zeros. */
typedef struct thin_flood {
    uint64_t *set, *waiting;
    uint16_t *states;
    struct queued_word *queue;
    int32_t count;
} thin_flood;

/* `waiting` and `set` are strips on the job's device, as they stand between two steps. */
imf_status flood_thin_parts(const imf_job *job, flood_grid grid, imf_buffer waiting, imf_buffer set,
                            thin_flood *f);

#endif
