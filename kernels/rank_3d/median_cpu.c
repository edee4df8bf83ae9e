/* Copies the keys of a strip's windows into the scratch memory, a row of lanes for each offset, and
 * then works on all the lanes at once. */
#include "median.h"

IMF_GPU_ONLY_KERNEL(MEDIAN_BY_PLANES);
IMF_GPU_ONLY_KERNEL(MEDIAN_NETWORK(7));
IMF_GPU_ONLY_KERNEL(MEDIAN_NETWORK(19));
IMF_GPU_ONLY_KERNEL(MEDIAN_NETWORK(33));
IMF_GPU_ONLY_KERNEL(MEDIAN_NETWORK(63));
IMF_GPU_ONLY_KERNEL(MEDIAN_NETWORK(125));

/* Keys and counts have 32 bits for floats, and otherwise 16. Keys are held less half their range,
 * since the processor compares only signed lanes. */
typedef union lanes {
    int16_t narrow[MEDIAN_STRIP_BYTES / 2];
    int32_t wide[MEDIAN_STRIP_BYTES / 4];
} lanes;

IMF_FN int lane_count(imf_type type)
{
    return MEDIAN_STRIP_BYTES / (type == IMF_F32 ? 4 : 2);
}

IMF_FN uint32_t half_range(imf_type type)
{
    return type == IMF_F32 ? 0x80000000 : 0x8000;
}

IMF_FN int32_t lane(const lanes *all, int i, imf_type type)
{
    return type == IMF_F32 ? all->wide[i] : all->narrow[i];
}

IMF_FN uint32_t unsigned_lane(const lanes *all, int i, imf_type type)
{
    return type == IMF_F32 ? (uint32_t)all->wide[i] : (uint16_t)all->narrow[i];
}

IMF_FN void set_lane(lanes *all, int i, imf_type type, uint32_t value)
{
    if (type == IMF_F32)
        all->wide[i] = (int32_t)value;
    else
        all->narrow[i] = (int16_t)value;
}

IMF_FN void fill_lanes(lanes *all, imf_type type, uint32_t value)
{
    for (int i = 0; i < lane_count(type); i++)
        set_lane(all, i, type, value);
}

IMF_FN void copy_keys(lanes *restrict keys, imf_src src, int first, int end, int x, int y, int z)
{
    IMF_INDEPENDENT
    for (int i = first; i < end; i++)
        set_lane(keys, i, src.type,
                 key_of(src.type, imf_get_raw(src, x + i, y, z)) ^ half_range(src.type));
}

/* Lanes outside the row get the greatest key, which is below no guess. */
IMF_FN void load_keys(lanes *restrict keys, imf_src src, int x, int y, int z)
{
    const int count = lane_count(src.type);
    if (x >= 0 && count <= src.width - x) {
        copy_keys(keys, src, 0, count, x, y, z);
        return;
    }
    fill_lanes(keys, src.type, half_range(src.type) - 1);
    copy_keys(keys, src, imf_max(-x, 0), imf_min(count, src.width - x), x, y, z);
}

/* Returns the number of offsets, and counts in `voxels` those that are inside for each lane. */
IMF_FN int load_windows(lanes *keys, lanes *restrict voxels, imf_src src, const ball_row *rows,
                        ball window, int x, int y, int z)
{
    int offsets = 0;
    fill_lanes(voxels, src.type, 0);
    for (int r = 0; r < window.row_count; r++) {
        const ball_row row = rows[r];
        if (!is_row_inside(src, row, y, z))
            continue;
        for (int dx = -row.half; dx <= row.half; dx++)
            load_keys(&keys[offsets++], src, x + dx, y + row.dy, z + row.dz);
        for (int i = 0; i < lane_count(src.type); i++)
            set_lane(voxels, i, src.type,
                     lane(voxels, i, src.type) + voxels_inside(src, row, x + i));
    }
    return offsets;
}

/* The next two find in each lane the key that has `ranks` keys before it. This one sorts the lower
 * half, in a pass for each key. */
IMF_FN lanes select_by_sorting(lanes *keys, int offsets, const lanes *ranks, imf_type type)
{
    lanes found = {0};
    for (int place = 0; place <= (offsets - 1) / 2; place++) {
        lanes least = keys[place];
        for (int k = place + 1; k < offsets; k++) {
            for (int i = 0; i < lane_count(type); i++) {
                const int32_t a = lane(&least, i, type), b = lane(&keys[k], i, type);
                set_lane(&least, i, type, imf_min(a, b));
                set_lane(&keys[k], i, type, imf_max(a, b));
            }
        }
        keys[place] = least;
        for (int i = 0; i < lane_count(type); i++)
            set_lane(&found, i, type,
                     lane(ranks, i, type) == place ? lane(&least, i, type) : lane(&found, i, type));
    }
    return found;
}

/* This one takes a pass for each bit of a key. */
IMF_FN lanes select_by_bits(const lanes *keys, int offsets, const lanes *ranks, imf_type type)
{
    lanes found, guess, below;
    fill_lanes(&found, type, half_range(type));
    const uint32_t highest_bit = type == IMF_U8 ? 0x80 : half_range(type);
    for (uint32_t bit = highest_bit; bit; bit /= 2) {
        for (int i = 0; i < lane_count(type); i++)
            set_lane(&guess, i, type, lane(&found, i, type) ^ bit);
        fill_lanes(&below, type, 0);
        for (int k = 0; k < offsets; k++)
            for (int i = 0; i < lane_count(type); i++)
                set_lane(&below, i, type,
                         lane(&below, i, type) + (lane(&keys[k], i, type) < lane(&guess, i, type)));
        for (int i = 0; i < lane_count(type); i++) {
            const bool fits = unsigned_lane(&below, i, type) <= unsigned_lane(ranks, i, type);
            set_lane(&found, i, type, lane(&found, i, type) ^ (fits ? bit : 0));
        }
    }
    return found;
}

/* Returns the key that follows the one of that `rank` in a lane. */
IMF_FN uint32_t next_key(const lanes *keys, int offsets, int i, int32_t key, uint32_t rank,
                         imf_type type)
{
    uint32_t up_to_key = 0;
    int32_t next = (int32_t)(half_range(type) - 1);
    for (int k = 0; k < offsets; k++) {
        const int32_t other = lane(&keys[k], i, type);
        up_to_key += other <= key;
        next = other > key ? imf_min(next, other) : next;
    }
    return (uint32_t)(up_to_key > rank + 1 ? key : next) + half_range(type);
}

IMF_TUNED_KERNEL(MEDIAN_BY_BITS)
{
    const imf_type type = src.type;
    const int most_to_sort = 12 * imf_type_size(type); /* measured: 1.5 for each bit */
    lanes *keys = tile.scratch;
    for (int y = tile.y0; y < tile.y1; y++) {
        for (int x = tile.x0, count; x < tile.x1; x += count) {
            count = imf_min(lane_count(type), tile.x1 - x);
            lanes voxels, ranks;
            const int offsets =
                load_windows(keys, &voxels, src, rows, window, x, y, tile.z + window.src_z);
            for (int i = 0; i < lane_count(type); i++)
                set_lane(&ranks, i, type, (unsigned_lane(&voxels, i, type) - 1) / 2);
            const lanes found = offsets <= most_to_sort
                                    ? select_by_sorting(keys, offsets, &ranks, type)
                                    : select_by_bits(keys, offsets, &ranks, type);

            for (int i = 0; i < count; i++) {
                const int32_t key = lane(&found, i, type);
                const uint32_t lower = (uint32_t)key + half_range(type);
                uint32_t median = raw_of(type, lower);
                if (lane(&voxels, i, type) % 2 == 0)
                    median = mean_of_keys(
                        type, lower,
                        next_key(keys, offsets, i, key, unsigned_lane(&ranks, i, type), type));
                imf_put_raw(dst, x + i, y, tile.z, median);
            }
        }
    }
}
