#include "base/cpus.h"

#include <stdlib.h>

bool cpus_have_avx2(void)
{
#ifdef __x86_64__
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
           !getenv("IMGFILTER_NO_AVX2");
#else
    return false;
#endif
}
