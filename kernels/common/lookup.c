/* Integer images through a table, which has the image's type and an entry for each value. There is
 * one table for all the planes, or one for each. */
#include "map.h"
#include "stretch.h"

#if !IMF_GPU
#include "byte_table_cpu.h"
#endif

MAP_KERNEL(lookup, (imf_src, src), (imf_dst, dst), (imf_src, tables))
{
    const imf_src table = color_plane(tables, map_source_plane(tables, tile.z));
#if !IMF_GPU
    if (src.type == IMF_U8) {
        look_up_tile(avx2, tile, IMF_ROW(src, 0, map_source_plane(src, tile.z)), src.pitch,
                     IMF_ROW(dst, 0, tile.z), dst.pitch, table.data);
        return;
    }
#endif
    if (src.type != IMF_F32)
        MAP(dst, imf_get_raw(table, (int)in[0], 0, 0), src);
}

/* Integer images to floats, through a table that has an entry for each value. */
MAP_KERNEL(lookup_floats, (imf_src, src), (imf_dst_f32, dst), (const float *, table))
{
    if (src.type != IMF_F32)
        MAP_TO(IMF_F32, dst, imf_float_bits(table[in[0]]), src);
}

IMF_KERNEL(stretch_table, (imf_dst, table), (double, low), (double, high), (int, levels))
{
    imf_put_raw(table, x, 0, 0, stretched(table.type, x, low, high, levels));
}
