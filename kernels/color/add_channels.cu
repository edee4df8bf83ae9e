#include "add_channels.h"

#include "common/map.h"

/* A thread takes a vector of each channel at a time, and writes one of each colour. */
IMF_TUNED_KERNEL(ADD_CHANNELS)
{
    const imf_src channels[MAX_CHANNELS] = {c1, c2, c3, c4, c5, c6, c7};
    const imf_dst dst = PLANES_AS(IMF_U8, rgb);
    const int length = VECTOR_BYTES / imf_type_size(c1.type);
    const int x = tile.x0 + threadIdx.x * length % COMPOSITE_WIDTH;
    const int y_step = COMPOSITE_THREADS * length / COMPOSITE_WIDTH;
    if (x >= tile.x1)
        return;

    for (int y = tile.y0 + threadIdx.x * length / COMPOSITE_WIDTH; y < tile.y1; y += y_step) {
        sample_vector loaded[MAX_CHANNELS];
        IMF_UNROLL
        for (int c = 0; c < MAX_CHANNELS; c++)
            if (c < count)
                loaded[c] = load_vector(channels[c], x, y, 0, length);

        uint32_t sums[VECTOR_BYTES] = {};
        IMF_UNROLL
        for (int c = 0; c < MAX_CHANNELS; c++) {
            if (c >= count)
                break;
            const channel_look *look = (const channel_look *)looks + c;
            IMF_UNROLL
            for (int i = 0; i < length; i++) {
                const uint32_t raw = vector_sample(loaded[c], c1.type, i);
                const uint32_t shown = look->colors[index_of_sample(c1.type, raw, look->line)];
                sums[i] = c == 0 ? shown : add_colors(sums[i], shown);
            }
        }

        IMF_UNROLL
        for (int color = 0; color < 3; color++) {
            sample_vector components = {};
            IMF_UNROLL
            for (int i = 0; i < length; i++)
                add_to_vector(components, IMF_U8, i, component_of(sums[i], color));
            store_vector(dst, x, y, color, length, components);
        }
    }
}
