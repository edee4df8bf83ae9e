#include "volume_sums.h"

IMF_FN void add_sums(volume_sums *sums, volume_sums part)
{
    imf_atomic_add(&sums->voxels, part.voxels);
    IMF_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        imf_atomic_add64(&sums->sum[axis], part.sum[axis]);
        raise_to(&sums->not_least[axis], part.not_least[axis]);
        raise_to(&sums->end[axis], part.end[axis]);
    }
}

/* Each item takes `batch` runs, whose rows go on through planes of `height`. It adds them to one of
 * the `copies` of the records. */
IMF_KERNEL(sum_volumes, (const pixel_run *, runs), (int, run_count), (int, batch), (int, height),
           (object_range, range), (int, copies), (volume_sums *, records))
{
    const int end = x * batch + imf_min(batch, run_count - x * batch);
    for (int i = x * batch; i < end;) {
        const uint32_t object = runs[i].object;
        if (object - range.first >= range.count) {
            i++;
            continue;
        }
        volume_sums part = {{0}, {0}, {0}, 0};
        for (; i < end && runs[i].object == object; i++) {
            const pixel_run run = runs[i];
            const int length = run.x1 - run.x0, plane = run.y / height, row = run.y % height;
            const int first[3] = {run.x0, row, plane}, last[3] = {run.x1 - 1, row, plane};
            part.voxels += length;
            IMF_UNROLL
            for (int axis = 0; axis < 3; axis++) {
                part.sum[axis] += ((uint64_t)first[axis] + last[axis]) * length / 2;
                if ((uint32_t)~first[axis] > part.not_least[axis])
                    part.not_least[axis] = ~first[axis];
                part.end[axis] = imf_max((int)part.end[axis], last[axis] + 1);
            }
        }
        add_sums(&records[record_in_copy(range, object, x % copies)], part);
    }
}

/* Over the objects, by the copies after the first, which gets the totals. */
IMF_KERNEL(merge_volume_sums, (int, count), (volume_sums *, records))
{
    const volume_sums part = records[(y + 1) * count + x];
    if (part.voxels > 0)
        add_sums(&records[x], part);
}
