/* What is made from the squared distances of distance.h. */
#include "distance.h"

IMF_GPU_ONLY_KERNEL(SWEEP_TILES);

IMF_POINT_KERNEL(show_distances, (const uint32_t *, squares), (imf_dst, dst))
{
    squares += plane_start(z, dst.width, dst.height);
    imf_put(dst, x, y, z, distance_from_square(squares[framed_index(x, y, dst.width)]));
}

IMF_POINT_KERNEL(invert_mask, (imf_src_u8, src), (imf_dst_u8, dst))
{
    IMF_AT(dst, x, y, z) = ~IMF_AT(src, x, y, z);
}

/* The squares are of a mask with `margin` more pixels on each side. A pixel becomes `within` if its
 * rounded distance is at most `limit`, and otherwise the opposite. */
IMF_POINT_KERNEL(compare_distances, (const uint32_t *, squares), (int, margin), (int, limit),
                 (int, within), (imf_dst_u8, dst))
{
    const int width = dst.width + 2 * margin;
    squares += plane_start(z, width, dst.height + 2 * margin);
    const uint32_t square = squares[framed_index(x + margin, y + margin, width)];
    const bool is_within = imf_round_to(distance_from_square(square), 255) <= limit;
    IMF_AT(dst, x, y, z) = (uint8_t)(is_within ? within : ~within);
}
