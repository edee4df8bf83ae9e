/* Sums over each particle's runs.
 *
 * Each item takes `batch` runs, and adds up neighbours of one object before it touches the
 * object's record: otherwise all threads would queue for the record of one that fills the image. */
#include "sums.h"

#include "common/extremes.h"
#include "common/runs.h"

/* There are `records` for `count` objects from `first_object`, and the others are passed over. */
IMF_KERNEL(sum_shapes, (const pixel_run *, runs), (int, run_count), (int, batch),
           (uint32_t, first_object), (uint32_t, count), (shape_sums *, records))
{
    const int end = x * batch + imf_min(batch, run_count - x * batch);
    for (int i = x * batch; i < end;) {
        const int first = i;
        uint64_t sum_x = 0, sum_y = 0;
        int pixels = 0, left = runs[first].x0, right = 0;
        for (; i < end && runs[i].object == runs[first].object; i++) {
            const pixel_run run = runs[i];
            const int length = run.x1 - run.x0;
            pixels += length;
            sum_x += ((uint64_t)run.x0 + run.x1 - 1) * length / 2;
            sum_y += (uint64_t)run.y * length;
            left = imf_min(left, run.x0);
            right = imf_max(right, run.x1);
        }
        const uint32_t record = runs[first].object - first_object;
        if (record >= count)
            continue;
        shape_sums *sums = &records[record];
        imf_atomic_add64(&sums->sum_x, sum_x);
        imf_atomic_add64(&sums->sum_y, sum_y);
        imf_atomic_add(&sums->pixels, pixels);
        raise_to(&sums->not_first_run, ~first);
        raise_to(&sums->not_left, ~left);
        raise_to(&sums->not_top, ~runs[first].y);
        raise_to(&sums->right, right);
        raise_to(&sums->bottom, runs[i - 1].y + 1);
    }
}

/* Colour is measured as the gray that `convert` would make of it. */
IMF_FN float intensity_at(imf_src image, int x, int y)
{
    if (image.depth == 1)
        return imf_get(image, x, y, 0);
    const double third = 1.0 / 3;
    const double gray = imf_get(image, x, y, 0) * third + imf_get(image, x, y, 1) * third +
                        imf_get(image, x, y, 2) * third;
    return image.type == IMF_F32 ? (float)gray : (float)(int)(gray + 0.5);
}

/* Floats must be added in a fixed order, so each run's sum goes to `run_sums` instead. */
IMF_KERNEL(sum_intensities, (const pixel_run *, runs), (int, run_count), (int, batch),
           (imf_src, image), (intensity_sums *, records), (double *, run_sums))
{
    const int end = x * batch + imf_min(batch, run_count - x * batch);
    for (int i = x * batch; i < end;) {
        const uint32_t object = runs[i].object;
        uint64_t sum = 0;
        uint32_t finite = 0;
        float low = IMF_INFINITY, high = -IMF_INFINITY;
        for (; i < end && runs[i].object == object; i++) {
            const pixel_run run = runs[i];
            double run_sum = 0;
            for (int column = run.x0; column < run.x1; column++) {
                const float value = intensity_at(image, column, run.y);
                if (image.type != IMF_F32)
                    sum += (uint32_t)value;
                else if (fabsf(value) <= IMF_FLOAT_MAX)
                    run_sum += value;
                else
                    continue;
                finite++;
                low = imf_minf(low, value);
                high = imf_maxf(high, value);
            }
            if (image.type == IMF_F32)
                run_sums[i] = run_sum;
        }
        intensity_sums *sums = &records[object];
        imf_atomic_add64(&sums->sum, sum);
        imf_atomic_add(&sums->finite, finite);
        extremes_merge(sums->extremes, low, high);
    }
}
