/* Copies slices between an array and planes, both on a queue's device. The planes hold `count`
 * slices one after another. */
#ifndef API_ARRAY_COPY_H
#define API_ARRAY_COPY_H

#include "array/part.h"
#include "graph/frame.h"

/* Refuses integers that a float cannot hold. */
bool array_copy_in(const array_part *from, int32_t count, const slice *to, queues *q, queue *on,
                   error *err);
bool array_copy_out(const array_part *to, int32_t count, const slice *from, queues *q, queue *on,
                    error *err);

#endif
