#include "common/map.h"

IMF_FN uint32_t shown(imf_type type, uint32_t raw, scaling line, const uint8_t *table)
{
    return table[type == IMF_U8 ? raw : scaled(sample_double(type, raw), line)];
}

/* Gives one plane of RGB a channel's share, from a table of 256 entries. Unless `adds`, what dst
 * holds is disregarded. */
MAP_KERNEL(add_color, (imf_src, src), (imf_dst_u8, dst), (scaling, line), (const uint8_t *, table),
           (int, adds))
{
    const imf_src so_far = PLANES_AS(IMF_U8, dst);
    if (adds)
        MAP_TO(IMF_U8, dst, imf_min(in[1] + shown(src.type, in[0], line, table), 255), src, so_far);
    else
        MAP_TO(IMF_U8, dst, shown(src.type, in[0], line, table), src);
}
