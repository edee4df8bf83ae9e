#include "network.h"

IMF_GPU_ONLY_KERNEL(MEDIAN_NETWORK(1));
IMF_GPU_ONLY_KERNEL(MEDIAN_NETWORK(2));
IMF_GPU_ONLY_KERNEL(MEDIAN_NETWORK(3));
IMF_GPU_ONLY_KERNEL(MEDIAN_NETWORK(4));
IMF_GPU_ONLY_KERNEL(MEDIAN_NETWORK(5));

/* Keys in the scratch memory are as wide as the samples. */
IMF_FN uint32_t key_in(const void *keys, int i, imf_type type)
{
    return type == IMF_U8    ? ((const uint8_t *)keys)[i]
           : type == IMF_U16 ? ((const uint16_t *)keys)[i]
                             : ((const uint32_t *)keys)[i];
}

IMF_FN void set_key(void *keys, int i, imf_type type, uint32_t key)
{
    if (type == IMF_U8)
        ((uint8_t *)keys)[i] = (uint8_t)key;
    else if (type == IMF_U16)
        ((uint16_t *)keys)[i] = (uint16_t)key;
    else
        ((uint32_t *)keys)[i] = key;
}

IMF_FN int strip_lanes(imf_type type)
{
    return STRIP_BYTES / imf_type_size(type);
}

/* Returns whether there is a NaN among them. */
IMF_FN bool load_keys(void *restrict keys, imf_src src, int first, int y, int z)
{
    const int count = strip_lanes(src.type) + 2 * STRIP_MARGIN;
    if (first >= 0 && first <= src.width - count) {
        y = row_inside(src, y);
        for (int i = 0; i < count; i++)
            set_key(keys, i, src.type, key_of(src.type, imf_get_raw(src, first + i, y, z)));
    } else {
        for (int i = 0; i < count; i++)
            set_key(keys, i, src.type, key_at(src, first + i, y, z));
    }
    uint32_t nan = 0;
    for (int i = 0; i < count && src.type == IMF_F32; i++)
        nan |= key_in(keys, i, IMF_F32) == NAN_KEY;
    return nan;
}

IMF_FN void run_exchanges(char *scratch, const exchange *step, int length, imf_type type)
{
    for (const exchange *end = step + length; step < end; step++) {
        const char *first = scratch + step->a, *second = scratch + step->b;
        char *low = scratch + step->low, *high = scratch + step->high;
        IMF_INDEPENDENT
        for (int i = 0; i < strip_lanes(type); i++) {
            const uint32_t a = key_in(first, i, type), b = key_in(second, i, type);
            set_key(low, i, type, a < b ? a : b);
            set_key(high, i, type, a < b ? b : a);
        }
    }
}

IMF_FN void put_strip(imf_dst dst, int x, int y, int z, int count, const void *keys)
{
    IMF_INDEPENDENT
    for (int i = 0; i < count; i++)
        put_key(dst, x + i, y, z, key_in(keys, i, dst.type));
}

IMF_TUNED_KERNEL(MEDIAN_PROGRAM)
{
    char *scratch = tile.scratch;
    bool nan = false;
    for (int y = tile.y0; y < tile.y1; y += NETWORK_ROWS) {
        for (int x = tile.x0, count; x < tile.x1; x += count) {
            count = imf_min(strip_lanes(src.type), tile.x1 - x);
            for (int row = 0; row < NETWORK_ROWS + 2 * window.reach; row++)
                nan |= load_keys(scratch + row * STRIP_PITCH, src, x - STRIP_MARGIN,
                                 y + row - window.reach, tile.z);
            run_exchanges(scratch, exchanges, program.length, src.type);
            for (int row = 0; row < imf_min(NETWORK_ROWS, tile.y1 - y); row++)
                put_strip(dst, x, y + row, tile.z, count, scratch + program.medians[row]);
        }
    }
    if (nan)
        imf_atomic_max(nan_seen, 1);
}
