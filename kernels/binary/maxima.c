/* Makes a terrain of a gray or colour image, and shows its summits, for find-maxima. */
#include "maxima.h"

#include "summits.h"

IMF_FN float height_of_pixel(imf_src src, int x, int y, height_rules rules, const float *table)
{
    const float sample = imf_get(src, x, y, 0);
    if (src.type == IMF_F32)
        return rules.is_inverted ? rules.range_high - (sample - rules.range_low) : sample;
    if (src.depth == 3) {
        const float sum = sample + imf_get(src, x, y, 1) + imf_get(src, x, y, 2);
        return (rules.is_inverted ? 3 * imf_white(src.type) - sum : sum) / 3;
    }
    if (rules.is_calibrated)
        return rules.is_inverted ? -table[(int)sample] : table[(int)sample];
    return (rules.is_inverted ? imf_white(src.type) - sample : sample) - rules.zero;
}

/* Pixels that are not finite are left outside. */
IMF_POINT_KERNEL(take_heights, (imf_src, src), (height_rules, rules), (const float *, table),
                 (float *, heights))
{
    const float height = height_of_pixel(src, x, y, rules, table);
    heights[framed_index(x, y, src.width)] = imf_is_finite(height) ? height : IMF_NAN;
}

/* Puts the pixels below `least` outside. The others become summits if `raises_all`. */
IMF_POINT_KERNEL(cut_off_low_ground, (float *, heights), (int, width), (float, least),
                 (int, raises_all))
{
    float *height = &heights[framed_index(x, y, width)];
    const bool stays = *height >= least;
    if (raises_all)
        *height = SUMMIT_HEIGHT;
    if (!stays)
        *height = IMF_NAN;
}

/* Marks the pixels that are as high as `least` and as all their neighbours. */
IMF_POINT_KERNEL(mark_candidates, (const float *, heights), (float, least), (imf_dst_u8, mask))
{
    const int at = framed_index(x, y, mask.width);
    bool is_peak = heights[at] >= least;
    IMF_UNROLL
    for (int direction = 0; direction < 8; direction++)
        is_peak &= !(heights[neighbor_of(at, direction, mask.width)] > heights[at]);
    IMF_AT(mask, x, y, 0) = is_peak ? 255 : 0;
}

IMF_FN bool is_selected_point(int at, imf_src_u8 selected)
{
    return at != 0 &&
           IMF_AT(selected, column_of(at, selected.width), row_of(at, selected.width), 0);
}

/* Over basins: lists the origins of the selected points, in no particular order, and leaves each
 * point at its origin's pixel in `point_of`. */
IMF_KERNEL(list_origins, (const summit_region *, regions), (imf_src_u8, selected),
           (uint64_t *, origins), (int32_t *, point_of), (uint32_t *, count))
{
    if (!is_selected_point(regions[x].point, selected))
        return;
    origins[imf_atomic_add(count, 1)] = regions[x].origin;
    point_of[(int32_t)regions[x].origin] = regions[x].point;
}

/* Over origins, which become their points. */
IMF_KERNEL(look_up_points, (const int32_t *, point_of), (uint64_t *, origins))
{
    origins[x] = (uint64_t)point_of[(int32_t)origins[x]];
}

/* Over basins. */
IMF_KERNEL(show_points, (const summit_region *, regions), (imf_src_u8, selected), (imf_dst_u8, dst))
{
    const int at = regions[x].point;
    if (is_selected_point(at, selected))
        IMF_AT(dst, column_of(at, dst.width), row_of(at, dst.width), 0) = 255;
}

IMF_POINT_KERNEL(show_summits, (const float *, heights), (imf_src_u8, selected), (imf_dst_u8, dst))
{
    const bool is_summit = heights[framed_index(x, y, dst.width)] == SUMMIT_HEIGHT;
    IMF_AT(dst, x, y, 0) = is_summit && IMF_AT(selected, x, y, 0) ? 255 : 0;
}
