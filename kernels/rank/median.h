/* Medians are found among keys: integers that sort as the samples do. */
#ifndef KERNELS_RANK_MEDIAN_H
#define KERNELS_RANK_MEDIAN_H

#include "disc.h"

#define NAN_KEY 0xffffffffu

/* An unsigned integer in the sample's order, with -0 below 0 and NaN above everything. */
IMF_FN uint32_t key_of(imf_type type, uint32_t raw)
{
    if (type != IMF_F32)
        return raw;
    const uint32_t key = raw ^ ((uint32_t)((int32_t)raw >> 31) | 0x80000000);
    return imf_is_nan(imf_float_from_bits(raw)) ? NAN_KEY : key;
}

IMF_FN uint32_t raw_of(imf_type type, uint32_t key)
{
    return type == IMF_F32 ? key ^ ((uint32_t)((int32_t)~key >> 31) | 0x80000000) : key;
}

IMF_FN uint32_t key_at(imf_src src, int x, int y, int z)
{
    return key_of(src.type, imf_get_raw(src, column_inside(src, x), row_inside(src, y), z));
}

IMF_FN void put_key(imf_dst dst, int x, int y, int z, uint32_t key)
{
    imf_put_raw(dst, x, y, z, raw_of(dst.type, key));
}

#endif
