#include <imgfilter/kernel.h>

/* Unlike imf_copy, this takes views whose rows lie farther apart than their planes. */
IMF_POINT_KERNEL(copy_samples, (imf_src, src), (imf_dst, dst))
{
    imf_put_raw(dst, x, y, z, imf_get_raw(src, x, y, z));
}
