/* How much of the machine this process may use. */
#ifndef BASE_ALLOWANCE_H
#define BASE_ALLOWANCE_H

#include <stdint.h>

/* By its affinity and its cgroups' quotas; at least 1. */
int allowed_cpus(void);

/* In bytes: what the machine has free, within the limits of its cgroups and of ulimit. */
uint64_t allowed_memory(void);

#endif
