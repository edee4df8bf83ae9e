/* What the machine's processors can do. */
#ifndef BASE_CPUS_H
#define BASE_CPUS_H

#include <stdbool.h>

/* AVX2 and FMA. IMGFILTER_NO_AVX2 in the environment says no, to test the portable code. */
bool cpus_have_avx2(void);

#endif
