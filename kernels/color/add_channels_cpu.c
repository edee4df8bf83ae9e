#include "add_channels.h"

#include "common/byte_table_cpu.h"

/* The lookups have a loop of their own, so that the loops around them vectorise. */
IMF_FN void add_row(uint32_t *sums, imf_src channel, const channel_look *look, int x, int y,
                    int length)
{
    uint32_t shown[COMPOSITE_WIDTH];
    for (int i = 0; i < length; i++)
        shown[i] = index_of_sample(channel.type, imf_get_raw(channel, x + i, y, 0), look->line);
    for (int i = 0; i < length; i++)
        shown[i] = look->colors[shown[i]];
    for (int i = 0; i < length; i++)
        sums[i] = add_colors(sums[i], shown[i]);
}

/* One gray8 channel needs no sums: each colour is a lookup of its bytes. */
IMF_FN void show_bytes(bool avx2, imf_tile tile, imf_src channel, const channel_look *look,
                       imf_dst_u8 rgb)
{
    for (int color = 0; color < 3; color++) {
        uint8_t entries[256];
        for (int i = 0; i < 256; i++)
            entries[i] = component_of(look->colors[i], color);
        look_up_tile(avx2, tile, IMF_ROW(channel, 0, 0), channel.pitch, IMF_ROW(rgb, 0, color),
                     rgb.pitch, entries);
    }
}

IMF_TUNED_KERNEL(ADD_CHANNELS)
{
    if (count == 1 && c1.type == IMF_U8) {
        show_bytes(avx2, tile, c1, looks, rgb);
        return;
    }
    const imf_src channels[MAX_CHANNELS] = {c1, c2, c3, c4, c5, c6, c7};
    for (int y = tile.y0; y < tile.y1; y++) {
        for (int x = tile.x0; x < tile.x1; x += COMPOSITE_WIDTH) {
            const int length = imf_min(COMPOSITE_WIDTH, tile.x1 - x);
            uint32_t sums[COMPOSITE_WIDTH] = {0};
            for (int c = 0; c < count; c++) {
                imf_src channel = channels[c];
                channel.type = c1.type; /* which is a constant */
                add_row(sums, channel, (const channel_look *)looks + c, x, y, length);
            }
            IMF_UNROLL
            for (int color = 0; color < 3; color++)
                for (int i = 0; i < length; i++)
                    IMF_AT(rgb, x + i, y, color) = component_of(sums[i], color);
        }
    }
}
