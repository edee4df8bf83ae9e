#include "add_channels.h"

#include "common/byte_table_cpu.h"

/* The lookups have a loop of their own, so that the loops around them vectorise. */
IMF_FN void add_row(uint32_t *sums, imf_src channel, const channel_look *look,
                    const uint32_t *table, int x, int y, int z, int length)
{
    uint32_t shown[COMPOSITE_WIDTH];
    const uint32_t factor = look->ramp ? look->ramp : 1;
    for (int i = 0; i < length; i++)
        shown[i] = index_of_sample(channel.type, imf_get_raw(channel, x + i, y, z), look->line);
    if (!look->ramp)
        for (int i = 0; i < length; i++)
            shown[i] = table[shown[i]];
    for (int i = 0; i < length; i++)
        sums[i] = add_colors(sums[i], shown[i] * factor);
}

/* One gray8 channel needs no sums: each colour is a lookup of its bytes. */
IMF_FN void show_bytes(bool avx2, imf_tile tile, imf_src channel, uint32_t ramp,
                       const uint32_t *table, imf_dst_u8 rgb)
{
    for (int color = 0; color < 3; color++) {
        uint8_t entries[COLOR_TABLE_SIZE];
        for (int i = 0; i < COLOR_TABLE_SIZE; i++)
            entries[i] = component_of(ramp ? i * ramp : table[i], color);
        look_up_tile(avx2, tile, IMF_ROW(channel, 0, tile.z), channel.pitch,
                     IMF_ROW(rgb, 0, 3 * tile.z + color), rgb.pitch, entries);
    }
}

IMF_TUNED_KERNEL(ADD_CHANNELS)
{
    if (looks.count == 1 && c1.type == IMF_U8) {
        show_bytes(avx2, tile, c1, looks.of->ramp, tables, rgb);
        return;
    }
    const imf_src channels[MAX_CHANNELS] = {c1, c2, c3, c4, c5, c6, c7};
    for (int y = tile.y0; y < tile.y1; y++) {
        for (int x = tile.x0; x < tile.x1; x += COMPOSITE_WIDTH) {
            const int length = imf_min(COMPOSITE_WIDTH, tile.x1 - x);
            uint32_t sums[COMPOSITE_WIDTH] = {0};
            for (ptrdiff_t c = 0; c < looks.count; c++) {
                imf_src channel = channels[c];
                channel.type = c1.type; /* which is a constant */
                const uint32_t *table = looks.of[c].ramp ? NULL : tables + c * COLOR_TABLE_SIZE;
                add_row(sums, channel, &looks.of[c], table, x, y, map_source_plane(channel, tile.z),
                        length);
            }
            IMF_UNROLL
            for (int color = 0; color < 3; color++)
                for (int i = 0; i < length; i++)
                    IMF_AT(rgb, x + i, y, 3 * tile.z + color) = component_of(sums[i], color);
        }
    }
}
