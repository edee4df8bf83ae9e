/* Turns a flooded terrain into segments, for find-maxima and voronoi. */
#include "segment.h"

#include "common/runs.h"
#include "distance.h"
#include "levels.h"

IMF_POINT_KERNEL(classify_pixels, (imf_src_u8, levels), (imf_src_u8, set), (uint8_t *, segments))
{
    const uint8_t if_unset = IMF_AT(levels, x, y, 0) ? SEGMENT_LINE : SEGMENT_BACKGROUND;
    segments[framed_index(x, y, set.width)] =
        IMF_AT(set, x, y, 0) ? (uint8_t)SEGMENT_SET : if_unset;
}

IMF_POINT_KERNEL(mark_loose_ends, (const uint8_t *, segments), (int, width), (uint8_t *, marked))
{
    const int at = framed_index(x, y, width);
    const bool is_loose = segments[at] == SEGMENT_LINE && count_arms(segments, at, width) <= 1;
    marked[at] = is_loose ? (uint8_t)SEGMENT_DOUBTFUL : segments[at];
}

IMF_POINT_KERNEL(show_segments, (const uint8_t *, segments), (imf_dst_u8, dst))
{
    IMF_AT(dst, x, y, 0) = segments[framed_index(x, y, dst.width)] == SEGMENT_SET ? 255 : 0;
}

/* Over the segments' runs: `values` becomes 255 for those with a summit pixel on the border. */
IMF_KERNEL(find_border_summits, (const pixel_run *, runs), (imf_src_u8, levels),
           (uint32_t *, values))
{
    const pixel_run run = runs[x];
    const uint8_t *row = IMF_ROW(levels, run.y, 0);
    const int last = levels.width - 1;
    int highest = imf_max(run.x0 == 0 ? row[0] : 0, run.x1 > last ? row[last] : 0);
    if (run.y == 0 || run.y == levels.height - 1)
        for (int column = run.x0; column < run.x1; column++)
            highest = imf_max(highest, row[column]);
    if (highest == SUMMIT_LEVEL)
        raise_to(&values[run.object], 255);
}

IMF_POINT_KERNEL(clear_masked, (imf_src_u8, mask), (imf_dst_u8, dst))
{
    IMF_AT(dst, x, y, 0) &= ~IMF_AT(mask, x, y, 0);
}

/* Puts the bits of a height in the place of each squared distance to an object: the distance
 * negated, or on the objects that of a summit. */
IMF_POINT_KERNEL(negate_distances, (uint32_t *, map), (int, width))
{
    const int at = framed_index(x, y, width);
    const float distance = distance_from_square(map[at]);
    map[at] = imf_float_bits(distance > 0 ? -distance : SUMMIT_HEIGHT);
}

IMF_POINT_KERNEL(show_voronoi_lines, (const uint8_t *, segments), (const float *, heights),
                 (imf_dst, dst))
{
    const int at = framed_index(x, y, dst.width);
    /* A choice would become a masked load on the CPU, which is slow where no pixel is a line. */
    const uint32_t if_line = 0 - (uint32_t)is_line(segments[at]);
    imf_put(dst, x, y, 0, imf_float_from_bits(imf_float_bits(-heights[at]) & if_line));
}
