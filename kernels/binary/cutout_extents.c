/* Measures the objects for cutouts.h. `records` is a cutout_totals and then the extents. */
#include "cutouts.h"

#include "common/labelling.h"

/* If every pixel has background beside it, all the heights lie between 1 and 1.5. That is within
 * the tolerance, so the whole object is one summit. */
IMF_FN bool may_be_split(const object_extent *extent)
{
    return load_shared_word(&extent->greatest_square) > 1;
}

/* Over joined runs: also makes each run's object its root. */
IMF_KERNEL(measure_extents, (pixel_run *, runs), (const uint32_t *, squares),
           (cutout_source, source), (object_extent *, records))
{
    const int left = runs[x].x0, right = runs[x].x1, row = runs[x].y;
    object_extent *extent = &records[1 + point_at_root(forest_of_runs(runs), x)];
    if (load_shared_word(&extent->area) > source.most_area && may_be_split(extent))
        return;
    imf_atomic_add(&extent->area, right - left);
    raise_to(&extent->not_left, ~left);
    raise_to(&extent->right, right);
    raise_to(&extent->bottom, row + 1);

    const int plane = plane_of_row(row, source.height);
    const uint32_t *of_row =
        squares + plane_start(plane, source.width, source.height) +
        framed_index(0, row - top_of_plane(plane, source.height), source.width);
    int greatest = 0;
    for (int column = left; column < right; column++)
        greatest = imf_max(greatest, (int)of_row[column]);
    raise_to(&extent->greatest_square, greatest);
}

/* Over runs: gives the cutouts a place, and lists their roots from the middle of `roots`: the slow
 * ones before it, and the others after. `greatest_squares` has one for each plane, and starts as
 * zeros. */
IMF_KERNEL(place_cutouts, (const pixel_run *, runs), (cutout_source, source),
           (uint32_t, shared_bytes), (object_extent *, records), (uint32_t *, greatest_squares),
           (uint32_t *, roots), (uint32_t, middle))
{
    cutout_totals *totals = (cutout_totals *)records;
    object_extent *extent = &records[1 + x];
    const bool fills_plane = extent->area == (uint32_t)(source.width * source.height);
    if (runs[x].object != (uint32_t)x || !may_be_split(extent) || fills_plane)
        return;
    raise_to(&greatest_squares[plane_of_row(runs[x].y, source.height)], extent->greatest_square);
    const imf_rect bounds = bounds_of_object(extent, &runs[x]);
    if (extent->area > source.most_area || cells_around(bounds) > MOST_CUTOUT_CELLS) {
        raise_to(&totals->most_bytes, ~0u);
        return;
    }
    const uint32_t bytes =
        lay_out_cutout(bounds, (int)extent->area, shared_bytes).end - shared_bytes;
    extent->place = imf_atomic_add64(&totals->bytes, bytes);
    raise_to(&totals->most_bytes, bytes);
    if (IMF_GPU && extent->area > SLOW_CUTOUT_AREA)
        roots[middle - 1 - imf_atomic_add(&totals->slow_count, 1)] = x;
    else
        roots[middle + imf_atomic_add(&totals->quick_count, 1)] = x;
}
