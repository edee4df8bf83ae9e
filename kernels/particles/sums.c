/* The kernels of sums.h. Each item takes `batch` runs. */
#include "sums.h"

#include "common/extremes.h"

IMF_KERNEL(sum_shapes, (const pixel_run *, runs), (int, run_count), (int, batch),
           (object_range, range), (shape_sums *, records))
{
    add_to_shapes(runs, x * batch, x * batch + imf_min(batch, run_count - x * batch), range,
                  records);
}

/* The totals of some neighbouring runs of one object. */
typedef struct partial_sums {
    uint64_t sum, squares;
    uint32_t finite, non_zero;
    float low, high;
} partial_sums;

IMF_FN void add_integers(partial_sums *sums, imf_src image, pixel_run run)
{
    int low = 0xffff, high = 0;
    for (int column = run.x0; column < run.x1; column++) {
        const uint32_t sample = imf_get_raw(image, column, run.y, 0);
        sums->sum += sample;
        sums->squares += (uint64_t)sample * sample;
        sums->non_zero += sample != 0;
        low = imf_min(low, (int)sample);
        high = imf_max(high, (int)sample);
    }
    sums->finite += run.x1 - run.x0;
    sums->low = imf_minf(sums->low, (float)low);
    sums->high = imf_maxf(sums->high, (float)high);
}

IMF_FN run_sums add_floats(partial_sums *sums, imf_src image, pixel_run run)
{
    run_sums own = {0, 0};
    for (int column = run.x0; column < run.x1; column++) {
        const float value = imf_get(image, column, run.y, 0);
        sums->non_zero += value != 0;
        if (!imf_is_finite(value))
            continue;
        own.sum += value;
        own.squares += (double)value * value;
        sums->finite++;
        sums->low = imf_minf(sums->low, value);
        sums->high = imf_maxf(sums->high, value);
    }
    return own;
}

/* Floats must be added in a fixed order, so each run's sums go to `float_sums`, for the host. */
IMF_KERNEL(sum_intensities, (const pixel_run *, runs), (int, run_count), (int, batch),
           (imf_src, image), (object_range, range), (int, copies), (intensity_sums *, records),
           (run_sums *, float_sums))
{
    const int end = x * batch + imf_min(batch, run_count - x * batch);
    for (int i = x * batch; i < end;) {
        const uint32_t object = runs[i].object;
        if (object - range.first >= range.count) {
            i++;
            continue;
        }
        partial_sums part = {0, 0, 0, 0, IMF_INFINITY, -IMF_INFINITY};
        for (; i < end && runs[i].object == object; i++) {
            pixel_run run = runs[i];
            const imf_src plane = enter_plane_of_run(image, &run);
            if (image.type == IMF_F32)
                float_sums[i] = add_floats(&part, plane, run);
            else
                add_integers(&part, plane, run);
        }
        intensity_sums *sums = &records[record_in_copy(range, object, x % copies)];
        if (image.type != IMF_F32) {
            imf_atomic_add64(&sums->sum, part.sum);
            imf_atomic_add64(&sums->squares, part.squares);
        }
        imf_atomic_add(&sums->finite, part.finite);
        imf_atomic_add(&sums->non_zero, part.non_zero);
        extremes_merge(sums->extremes, part.low, part.high);
    }
}

/* Over the objects, by the copies after the first, which gets the totals. */
IMF_KERNEL(merge_intensities, (int, count), (intensity_sums *, records))
{
    const intensity_sums part = records[(y + 1) * count + x];
    if (part.finite == 0 && part.non_zero == 0)
        return;
    intensity_sums *sums = &records[x];
    imf_atomic_add64(&sums->sum, part.sum);
    imf_atomic_add64(&sums->squares, part.squares);
    imf_atomic_add(&sums->finite, part.finite);
    imf_atomic_add(&sums->non_zero, part.non_zero);
    raise_to(&sums->extremes[0], part.extremes[0]);
    raise_to(&sums->extremes[1], part.extremes[1]);
}
