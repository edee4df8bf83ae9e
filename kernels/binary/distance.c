#include "distance.h"

IMF_GPU_ONLY_KERNEL(SWEEP_TILES);

IMF_POINT_KERNEL(round_distances, (const uint32_t *, squares), (imf_dst_u8, dst))
{
    const float distance = distance_from_square(squares[framed_index(x, y, dst.width)]);
    IMF_AT(dst, x, y, 0) = (uint8_t)imf_round_to(distance, 255);
}
