#include "add_channels.h"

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

IMF_TUNED_KERNEL(ADD_CHANNELS)
{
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
