#include "prefix_sum.h"

/* Over values. */
IMF_KERNEL(add_earlier_chunks, (uint32_t *, values), (const uint32_t *, earlier))
{
    values[x] += earlier[x / PREFIX_SUM_CHUNK];
}
