/* Memory that shows how it was misused. Each block of a guarded device starts out poisoned, and
 * lies between two guards, also poisoned, that nothing should touch. The state is the process's.
 */
#ifndef CHECK_GUARDS_H
#define CHECK_GUARDS_H

#include "check/verdict.h"
#include "device/device.h"

/* Takes over the memory of a queue's device, of which none may be in use. The queue must stay. */
void guards_install(queue *q);

/* Begins a run, whose findings go to `v`. */
void guards_begin(verdict *v, uint8_t poison);

/* How often the run has misused memory. */
int guards_fault_count(void);

/* Each of these takes any view of a block, and ignores a buffer that has no data. */

/* From now on, the block is an input that must not change. */
void guards_set_read_only(const imf_buffer *buffer);

/* Looks for writes around the block, and into it if it is read-only. That is also done when a block
 * is freed, though without a pixel to name. */
void guards_inspect(const imf_buffer *buffer);

bool guards_share_block(const imf_buffer *a, const imf_buffer *b);

#endif
