/* A thread does one word. */
#include "packing.h"

IMF_TUNED_KERNEL(PACK_BITS)
{
    const int x = tile.x0 + threadIdx.x, y = tile.y0 + threadIdx.y;
    if (x >= tile.x1 || y >= tile.y1)
        return;
    const int row = enter_row(&mask, y);
    const bool is_frame = row < 0 || x == 0 || x == bits.width - 1;
    IMF_AT(bits, x, y, 0) =
        is_frame ? 0 : (pack_word(mask, x - 1, row) ^ flip) & bits_within(area, x - 1, row);
}

IMF_TUNED_KERNEL(UNPACK_BITS)
{
    const int x = tile.x0 + threadIdx.x, y = tile.y0 + threadIdx.y;
    if (x < tile.x1 && y < tile.y1)
        unpack_word(&IMF_AT(mask, 32 * x, y, tile.z),
                    BITS_WORD(bits, x, top_of_plane(tile.z, mask.height) + y));
}
