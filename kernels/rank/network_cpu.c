/* For each strip of four rows: copies the keys around it into the scratch memory, follows the list
 * of exchanges there, and stores the medians that it leaves. */
#include "key_rows_cpu.h"
#include "network.h"

IMF_GPU_ONLY_KERNEL(MEDIAN_NETWORKS_TO(4));
IMF_GPU_ONLY_KERNEL(MEDIAN_NETWORKS_TO(6));
IMF_GPU_ONLY_KERNEL(MEDIAN_NETWORKS_TO(8));

IMF_FN int strip_lanes(imf_type type)
{
    return STRIP_BYTES / imf_type_size(type);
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
                                 strip_lanes(src.type) + 2 * STRIP_MARGIN, y + row - window.reach,
                                 tile.z);
            run_exchanges(scratch, exchanges, program.length, src.type);
            for (int row = 0; row < imf_min(NETWORK_ROWS, tile.y1 - y); row++)
                put_strip(dst, x, y + row, tile.z, count, scratch + program.medians[row]);
        }
    }
    if (nan)
        imf_atomic_max(nan_seen, 1);
}
