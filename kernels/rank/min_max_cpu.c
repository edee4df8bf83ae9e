/* The fold of fold_cpu.h by minimum or maximum, in each type's own width. */
#include "fold_cpu.h"
#include "min_max.h"

#define LESSER(a, b)  ((b) < (a) ? (b) : (a))
#define GREATER(a, b) ((b) > (a) ? (b) : (a))

DEFINE_DISC_FOLD(least_u8, uint8_t, uint8_t, UINT8_MAX, LESSER, LESSER)
DEFINE_DISC_FOLD(least_u16, uint16_t, uint16_t, UINT16_MAX, LESSER, LESSER)
DEFINE_DISC_FOLD(least_f32, float, float, IMF_FLOAT_MAX, imf_minf, imf_minf)
DEFINE_DISC_FOLD(greatest_u8, uint8_t, uint8_t, 0, GREATER, GREATER)
DEFINE_DISC_FOLD(greatest_u16, uint16_t, uint16_t, 0, GREATER, GREATER)
DEFINE_DISC_FOLD(greatest_f32, float, float, -IMF_FLOAT_MAX, imf_maxf, imf_maxf)

IMF_FN void min_max_segment(void *out, imf_src src, disc window, row_segment segment, bool greatest)
{
    if (src.type == IMF_U8 && greatest)
        greatest_u8(out, src, window, segment);
    else if (src.type == IMF_U8)
        least_u8(out, src, window, segment);
    else if (src.type == IMF_U16 && greatest)
        greatest_u16(out, src, window, segment);
    else if (src.type == IMF_U16)
        least_u16(out, src, window, segment);
    else if (greatest)
        greatest_f32(out, src, window, segment);
    else
        least_f32(out, src, window, segment);

    if (src.type == IMF_F32)
        for (float *v = out; v < (float *)out + segment.count; v++)
            *v = without_negative_zero(*v);
}

IMF_TUNED_KERNEL(DISC_MIN_MAX)
{
    for (int x = tile.x0, count; x < tile.x1; x += count) {
        count = imf_min(FOLD_SEGMENT, tile.x1 - x);
        for (int y = tile.y0; y < tile.y1; y++) {
            char *out = (char *)IMF_ROW(dst, y, tile.z) + (int64_t)x * imf_type_size(dst.type);
            min_max_segment(out, src, window, (row_segment){x, y, tile.z, count}, greatest);
        }
    }
}
