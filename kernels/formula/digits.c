/* For the median of floats, which is found 16 bits at a time. */
#include "common/histogram.h"
#include "common/sort_keys.h"

/* Writes the upper half of each sample's key; or if `upper` is not negative, the lower half.
 * `counted` marks the finite samples in the mask, and then only those with that upper half. */
IMF_POINT_KERNEL(split_keys, (imf_src_f32, src), (imf_src_u8, mask), (int, masked), (int, upper),
                 (imf_dst_u16, digits), (imf_dst_u8, counted))
{
    const float value = IMF_AT(src, x, y, 0);
    const uint32_t key = key_of(IMF_F32, imf_float_bits(value));
    const bool matches = upper < 0 || key >> 16 == (uint32_t)upper;
    IMF_AT(digits, x, y, 0) = (uint16_t)(upper < 0 ? key >> 16 : key);
    IMF_AT(counted, x, y, 0) =
        matches && imf_is_finite(value) && (!masked || IMF_AT(mask, x, y, 0));
}
