/* Keys are integers that sort as the samples do. */
#ifndef KERNELS_COMMON_SORT_KEYS_H
#define KERNELS_COMMON_SORT_KEYS_H

#include <imgfilter/kernel.h>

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

#endif
