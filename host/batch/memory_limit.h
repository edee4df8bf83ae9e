#ifndef BATCH_MEMORY_LIMIT_H
#define BATCH_MEMORY_LIMIT_H

#include <stdint.h>

/* The bytes that this process can count on: what the machine has free, within the limits of its
 * cgroups and of ulimit. */
uint64_t memory_limit(void);

#endif
