#include "ranks.h"

/* NaN and the infinities sort after an object's finite samples. */
#define NOT_FINITE_KEY 0xffffffffu

IMF_FN int key_bits(imf_type type)
{
    return 8 * imf_type_size(type);
}

IMF_FN uint32_t key_in(uint64_t item, imf_type type)
{
    return (uint32_t)item & ~0u >> (32 - key_bits(type));
}

IMF_FN float sample_in(uint64_t item, imf_type type)
{
    return type == IMF_F32 ? ordered_value(key_in(item, type)) : (float)key_in(item, type);
}

/* Over lanes. `earlier` counts the pixels before each run. */
IMF_KERNEL(list_samples, (const pixel_run *, runs), (const uint32_t *, earlier), (imf_src, image),
           (uint64_t *, items))
{
    pixel_run run = runs[y];
    const imf_src plane = enter_plane_of_run(image, &run);
    uint64_t *own = items + earlier[y];
    FOR_RUN_PIXELS (i, run, x) {
        uint32_t key = imf_get_raw(plane, run.x0 + i, run.y, 0);
        if (image.type == IMF_F32) {
            const float value = imf_float_from_bits(key);
            key = imf_is_finite(value) ? ordered_key(value) : NOT_FINITE_KEY;
        }
        own[i] = (uint64_t)run.object << key_bits(image.type) | key;
    }
}

/* Returns the item with its key replaced by its bin, which keeps the order. */
IMF_FN uint64_t binned(uint64_t item, imf_type type, const intensity_sums *sums)
{
    if (type != IMF_F32 || key_in(item, type) == NOT_FINITE_KEY)
        return item;
    const double low = extremes_low(sums->extremes), high = extremes_high(sums->extremes);
    const int bin = imf_trunc(FLOAT_MODE_BINS / (high - low) * (sample_in(item, type) - low));
    return item >> 32 << 32 | (uint32_t)imf_clamp(bin, 0, FLOAT_MODE_BINS - 1);
}

/* Counts the items from the first that share its bin, in steps that double and then halve. */
IMF_FN uint32_t count_in_bin(const uint64_t *items, uint32_t available, imf_type type,
                             const intensity_sums *sums)
{
    const uint64_t bin = binned(items[0], type, sums);
    uint32_t last = 0, step = 1;
    while (step < available - last && binned(items[last + step], type, sums) == bin) {
        last += step;
        step *= 2;
    }
    for (step /= 2; step; step /= 2)
        if (step < available - last && binned(items[last + step], type, sums) == bin)
            last += step;
    return last + 1;
}

/* ImageJ takes the upper of two middle integers. */
IMF_FN float median_of(const uint64_t *items, uint32_t count, imf_type type)
{
    const float upper = sample_in(items[count / 2], type);
    if (type != IMF_F32)
        return upper;
    return median_between(sample_in(items[(count - 1) / 2], type), upper, count);
}

/* Over sorted items. The first item of each object finds its median, and the first of each bin
 * offers that bin as the mode. */
IMF_KERNEL(find_ranks, (const uint64_t *, items), (int, count), (imf_type, type),
           (const intensity_sums *, intensities), (rank_values *, ranks))
{
    const uint64_t item = items[x], object = item >> key_bits(type);
    const intensity_sums *sums = &intensities[object];
    if (key_in(item, type) == NOT_FINITE_KEY || (x > 0 && items[x - 1] == item))
        return;
    const uint64_t bin = binned(item, type, sums);
    if (x == 0 || items[x - 1] >> key_bits(type) != object)
        ranks[object].median = median_of(items + x, sums->finite, type);
    else if (binned(items[x - 1], type, sums) == bin)
        return;
    const uint64_t in_bin = count_in_bin(items + x, count - x, type, sums);
    raise_to64(&ranks[object].mode, mode_of(in_bin, key_in(bin, type)));
}
