/* Medians are found among the keys of the samples. */
#ifndef KERNELS_RANK_MEDIAN_H
#define KERNELS_RANK_MEDIAN_H

#include "common/sort_keys.h"
#include "disc.h"

IMF_FN uint32_t key_at(imf_src src, int x, int y, int z)
{
    return key_of(src.type, imf_get_raw(src, column_inside(src, x), row_inside(src, y), z));
}

IMF_FN void put_key(imf_dst dst, int x, int y, int z, uint32_t key)
{
    imf_put_raw(dst, x, y, z, raw_of(dst.type, key));
}

#endif
