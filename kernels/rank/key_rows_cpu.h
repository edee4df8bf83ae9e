/* Rows of keys in the CPU's scratch memory, where a key is as wide as its sample. */
#ifndef KERNELS_RANK_KEY_ROWS_CPU_H
#define KERNELS_RANK_KEY_ROWS_CPU_H

#include "median.h"

IMF_FN uint32_t key_in(const void *keys, ptrdiff_t i, imf_type type)
{
    return type == IMF_U8    ? ((const uint8_t *)keys)[i]
           : type == IMF_U16 ? ((const uint16_t *)keys)[i]
                             : ((const uint32_t *)keys)[i];
}

IMF_FN void set_key(void *keys, ptrdiff_t i, imf_type type, uint32_t key)
{
    if (type == IMF_U8)
        ((uint8_t *)keys)[i] = (uint8_t)key;
    else if (type == IMF_U16)
        ((uint16_t *)keys)[i] = (uint16_t)key;
    else
        ((uint32_t *)keys)[i] = key;
}

/* Copies keys `from` to `to` - 1, whose pixels lie inside the image. */
IMF_FN void copy_keys(void *restrict keys, imf_src src, int x, int from, int to, int y, int z)
{
    for (int i = from; i < to; i++)
        set_key(keys, i, src.type, key_of(src.type, imf_get_raw(src, x + i, y, z)));
}

/* Loads the keys of `count` pixels from (x, y, z), which may reach outside the image. Returns
 * whether one is NaN. */
IMF_FN bool load_keys(void *restrict keys, imf_src src, int x, int count, int y, int z)
{
    const int first = imf_clamp(-x, 0, count), end = imf_clamp(src.width - x, first, count);
    y = row_inside(src, y);
    if (end - first == count) /* quicker where the count is a constant */
        copy_keys(keys, src, x, 0, count, y, z);
    else
        copy_keys(keys, src, x, first, end, y, z);
    for (int i = 0; i < first; i++)
        set_key(keys, i, src.type, key_at(src, 0, y, z));
    for (int i = end; i < count; i++)
        set_key(keys, i, src.type, key_at(src, src.width - 1, y, z));

    uint32_t nan = 0;
    for (int i = 0; i < count && src.type == IMF_F32; i++)
        nan |= key_in(keys, i, IMF_F32) == NAN_KEY;
    return nan;
}

#endif
