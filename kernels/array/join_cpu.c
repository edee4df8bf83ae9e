#include "array/join.h"

IMF_TUNED_KERNEL(ARRAY_WRITE_RGB8)
{
    for (int y = tile.y0; y < tile.y1; y++) {
        char *row = array_pixel(&to, 0, y, tile.z);
        for (int x = tile.x0; x < tile.x1; x++)
            for (int color = 0; color < 3; color++)
                row[3 * x + color] = (char)IMF_AT(src, x, y, 3 * tile.z + color);
    }
}
