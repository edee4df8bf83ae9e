/* What `regions` and `measure` do to their objects before they are measured. */
#include "common/label_runs.h"
#include "common/map.h"
#include "sums.h"

/* Over the selection's bounds: copies the labels that are inside it. */
IMF_POINT_KERNEL(copy_selected_labels, (imf_src, labels), (imf_src_u8, mask), (int, masked),
                 (imf_dst, selected))
{
    if (!masked || IMF_AT(mask, x, y, 0))
        imf_put_raw(selected, x, y, 0, imf_get_raw(labels, x, y, 0));
}

/* Over rows: counts the labelled pixels that have no equal among their eight neighbours. */
IMF_KERNEL(count_lone_pixels, (imf_src, labels), (int, zero), (uint32_t *, counts))
{
    const int row = x, top = imf_max(row - 1, 0), bottom = imf_min(row + 1, labels.height - 1);
    uint32_t count = 0;
    for (int column = 0; column < labels.width; column++) {
        const uint32_t label = raw_label_at(labels, column, row, 0, zero);
        const int left = imf_max(column - 1, 0), right = imf_min(column + 1, labels.width - 1);
        int equal = 0;
        for (int j = top; j <= bottom; j++)
            for (int i = left; i <= right; i++)
                equal += imf_get_raw(labels, i, j, 0) == label;
        count += label != 0 && equal == 1;
    }
    counts[row] = count;
}

/* Over the objects to count: adds each to the region that its centroid lies in. `raw_labels` is in
 * ascending order. */
IMF_KERNEL(count_centroids, (const shape_sums *, shapes), (imf_src, labels), (int, zero),
           (const uint32_t *, raw_labels), (int, region_count), (uint32_t *, counts))
{
    const shape_sums *shape = &shapes[x];
    const uint32_t label = raw_label_at(labels, centroid_pixel(shape->sum_x, shape->pixels),
                                        centroid_pixel(shape->sum_y, shape->pixels), 0, zero);
    if (label == 0)
        return;
    int low = 0, high = region_count - 1;
    while (low < high) {
        const int middle = low + (high - low) / 2;
        if (raw_labels[middle] < label)
            low = middle + 1;
        else
            high = middle;
    }
    imf_atomic_add(&counts[low], 1);
}

/* Over runs. */
IMF_KERNEL(merge_objects, (pixel_run *, runs))
{
    runs[x].object = 0;
}

/* As in ImageJ, NaN is not beyond a limit: it counts in an ellipse, though it is never measured. */
IMF_FN bool is_within(imf_src image, int x, int y, float lower, float upper)
{
    const float value = imf_get(image, x, y, 0);
    return !(value < lower) & !(value > upper);
}

/* Over runs: counts the stretches of each that are within the limits. */
IMF_KERNEL(count_limited_runs, (const pixel_run *, runs), (imf_src, image), (float, lower),
           (float, upper), (uint32_t *, counts))
{
    const pixel_run run = runs[x];
    uint32_t count = is_within(image, run.x0, run.y, lower, upper);
    for (int column = run.x0 + 1; column < run.x1; column++)
        count += is_within(image, column, run.y, lower, upper) >
                 is_within(image, column - 1, run.y, lower, upper);
    counts[x] = count;
}

/* Over runs: lists those stretches. `earlier` counts the stretches before each run. */
IMF_KERNEL(list_limited_runs, (const pixel_run *, runs), (imf_src, image), (float, lower),
           (float, upper), (const uint32_t *, earlier), (pixel_run *, limited))
{
    const pixel_run run = runs[x];
    pixel_run *next = limited + earlier[x], part = run;
    for (int column = run.x0; column <= run.x1; column++) {
        if (column < run.x1 && is_within(image, column, run.y, lower, upper))
            continue;
        part.x1 = column;
        if (part.x1 > part.x0)
            *next++ = part;
        part.x0 = column + 1;
    }
}

/* Over the selection's bounds: marks its pixels that are within their plane's pair of limits. */
IMF_POINT_KERNEL(mask_within_limits, (imf_src, image), (const float *, limits), (imf_dst_u8, mask))
{
    IMF_AT(mask, x, y, z) =
        is_within(color_plane(image, z), x, y, limits[2 * z], limits[2 * z + 1]);
}
