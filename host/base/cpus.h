/* What this process may use of the machine's processors. */
#ifndef BASE_CPUS_H
#define BASE_CPUS_H

#include <stdbool.h>

/* By its affinity and its cgroup's quota; at least 1. */
int cpus_available(void);

/* AVX2 and FMA. IMGFILTER_NO_AVX2 in the environment says no, to test the portable code. */
bool cpus_have_avx2(void);

#endif
