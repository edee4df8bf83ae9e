#include "add_channels.h"

/* A thread loads all of its vectors of a channel before it looks any up, which keeps the memory bus
 * full. It writes as many of each colour. */
IMF_TUNED_KERNEL(ADD_CHANNELS)
{
    constexpr int SAMPLES = COMPOSITE_WIDTH * COMPOSITE_HEIGHT / COMPOSITE_THREADS;
    const imf_src channels[MAX_CHANNELS] = {c1, c2, c3, c4, c5, c6, c7};
    const imf_dst dst = PLANES_AS(IMF_U8, rgb);
    const int length = VECTOR_BYTES / imf_type_size(c1.type);
    const int x = tile.x0 + threadIdx.x * length % COMPOSITE_WIDTH;
    const int top = tile.y0 + threadIdx.x * length / COMPOSITE_WIDTH;
    const int y_step = COMPOSITE_THREADS * length / COMPOSITE_WIDTH;
    if (x >= tile.x1)
        return;

    uint32_t sums[SAMPLES];
    IMF_UNROLL
    for (int c = 0; c < MAX_CHANNELS; c++) {
        if (c > 0 && c >= looks.count)
            break;
        sample_vector loaded[SAMPLES / 4];
        IMF_UNROLL
        for (int r = 0; r < SAMPLES / length; r++)
            loaded[r] = load_vector(channels[c], x, imf_min(top + r * y_step, tile.y1 - 1),
                                    map_source_plane(channels[c], tile.z), length);
        const channel_look &look = looks.of[c];
        const uint32_t *table = tables + c * COLOR_TABLE_SIZE;
        IMF_UNROLL
        for (int i = 0; i < SAMPLES; i++) {
            const uint32_t raw = vector_sample(loaded[i / length], c1.type, i % length);
            const uint32_t index = index_of_sample(c1.type, raw, look.line);
            const uint32_t shown = look.ramp ? index * look.ramp : __ldg(table + index);
            sums[i] = c == 0 ? shown : add_colors(sums[i], shown);
        }
    }

    IMF_UNROLL
    for (int r = 0; r < SAMPLES / length; r++) {
        if (top + r * y_step >= tile.y1)
            return;
        IMF_UNROLL
        for (int color = 0; color < 3; color++) {
            sample_vector components = {};
            IMF_UNROLL
            for (int i = 0; i < length; i++)
                add_to_vector(components, IMF_U8, i, component_of(sums[r * length + i], color));
            store_vector(dst, x, top + r * y_step, 3 * tile.z + color, length, components);
        }
    }
}
