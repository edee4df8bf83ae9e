/* How much of the machine this process may use. */
#ifndef BASE_ALLOWANCE_H
#define BASE_ALLOWANCE_H

#include <stdint.h>

/* Returns the number of CPUs that its affinity and its cgroups' quotas allow; at least 1. */
int allowed_cpus(void);

/* Returns the bytes that the machine has free, within the limits of its cgroups and of ulimit. */
uint64_t allowed_memory(void);

/* Returns the tightest memory limit of its cgroups, of version 1 or 2, or 0 if there is none. The
 * kernel kills a process that passes this limit, rather than refusing it the memory. */
uint64_t cgroup_memory_limit(void);

/* What this process could not pass even on an idle machine. */
typedef struct memory_ceiling {
    double bytes;
    const char *name; /* "this machine's memory" */
} memory_ceiling;

/* Both are given cgroup_memory_limit's result. The first returns the lowest ceiling past which the
 * kernel kills the process, and after its first call asks the system nothing. The second also asks
 * for ulimit, past which an allocation only fails. */
memory_ceiling fatal_memory_ceiling(uint64_t cgroup_bytes);
memory_ceiling lowest_memory_ceiling(uint64_t cgroup_bytes);

#endif
