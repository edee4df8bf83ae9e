/* Copies between planes and an array of any strides. The extent's depth counts slices. */
#include "array/part.h"

#include <imgfilter/kernel.h>

/* On a GPU this also says that the array is not written to, so that loads may go ahead. */
#define LOAD(type, at) IMF_LOAD_((const type *)(at))

enum { SIGNED_OFFSET = 32768, LARGEST_EXACT = 1 << 24 };

IMF_FN uint32_t float_bits_of_half(uint32_t half)
{
    const uint32_t sign = (half & 0x8000) << 16, exponent = half >> 10 & 31, fraction = half & 1023;
    if (exponent == 0)
        return sign | imf_float_bits((float)fraction / (float)(1 << 24));
    return sign | (exponent == 31 ? 255 : exponent + 127 - 15) << 23 | fraction << 13;
}

IMF_FN uint32_t sample_at(const char *at, imf_type type, int element)
{
    if (type == IMF_U8) {
        const uint32_t byte = LOAD(uint8_t, at);
        return element == ELEMENT_BOOL && byte ? 255 : byte;
    }
    if (element == ELEMENT_INT8)
        return (uint32_t)(LOAD(int8_t, at) + SIGNED_OFFSET);
    if (type == IMF_U16)
        return LOAD(uint16_t, at) ^ (element == ELEMENT_INT16 ? SIGNED_OFFSET : 0);
    if (element == ELEMENT_FLOAT16)
        return float_bits_of_half(LOAD(uint16_t, at));
    if (element == ELEMENT_BFLOAT16)
        return (uint32_t)LOAD(uint16_t, at) << 16;
    return imf_float_bits(LOAD(float, at));
}

IMF_POINT_KERNEL(array_read, (array_part, from), (imf_dst, dst))
{
    const char *pixel = array_pixel(&from, x, y, z);
    if (from.planes == 1) {
        imf_put_raw(dst, x, y, z, sample_at(pixel, dst.type, from.element));
        return;
    }
    for (int i = 0; i < 3; i++)
        imf_put_raw(dst, x, y, 3 * z + i,
                    sample_at(pixel + i * from.strides[AXIS_S], dst.type, from.element));
}

IMF_FN int64_t integer_at(const char *at, int element)
{
    if (element == ELEMENT_INT32)
        return LOAD(int32_t, at);
    if (element == ELEMENT_UINT32)
        return LOAD(uint32_t, at);
    const int64_t value = LOAD(int64_t, at);
    return element == ELEMENT_UINT64 && value < 0 ? LARGEST_EXACT + 1 : value;
}

IMF_KERNEL(array_read_wide, (array_part, from), (imf_dst_f32, dst), (uint32_t *, too_large))
{
    const char *pixel = array_pixel(&from, x, y, z);
    for (int i = 0; i < from.planes; i++) {
        const int64_t value = integer_at(pixel + i * from.strides[AXIS_S], from.element);
        IMF_AT(dst, x, y, from.planes * z + i) = (float)(int32_t)value;
        if (value < -LARGEST_EXACT || value > LARGEST_EXACT)
            imf_atomic_max(too_large, 1);
    }
}

IMF_FN void store_sample(char *at, imf_type type, int element, uint32_t raw)
{
    if (type == IMF_U8)
        *(uint8_t *)at = (uint8_t)raw;
    else if (type == IMF_U16)
        *(uint16_t *)at = (uint16_t)(raw ^ (element == ELEMENT_INT16 ? SIGNED_OFFSET : 0));
    else
        *(float *)at = imf_float_from_bits(raw);
}

IMF_POINT_KERNEL(array_write, (array_part, to), (imf_src, src))
{
    char *pixel = array_pixel(&to, x, y, z);
    if (to.planes == 1) {
        store_sample(pixel, src.type, to.element, imf_get_raw(src, x, y, z));
        return;
    }
    for (int i = 0; i < 3; i++)
        store_sample(pixel + i * to.strides[AXIS_S], src.type, to.element,
                     imf_get_raw(src, x, y, 3 * z + i));
}
