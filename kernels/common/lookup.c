/* Integer images through a table, which has the image's type and an entry for each value. */
#include "map.h"

#if !IMF_GPU
#include "byte_table_cpu.h"
#endif

MAP_KERNEL(lookup, (imf_src, src), (imf_dst, dst), (imf_src, table))
{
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

/* Spreads `low` to `high` over `levels` values. */
IMF_KERNEL(stretch_table, (imf_dst, table), (double, low), (double, high), (int, levels))
{
    /* Clamped as a double, which vectorises. NaN becomes 0. */
    const double level = (x - low) / (high - low) * levels, most = greatest_sample(table.type);
    const double positive = level > 0 ? level : 0;
    imf_put_raw(table, x, 0, 0, (int)(positive < most ? positive : most));
}
