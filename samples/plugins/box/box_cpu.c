#include "box.h"

/* One thread runs this for a whole band of the image, with a row of sums in its scratch memory. */
IMF_TUNED_KERNEL(BOX)
{
    float *sums = tile.scratch;
    for (int y = tile.y0; y < tile.y1; y++) {
        for (int x = tile.x0 - radius; x < tile.x1 + radius; x++)
            sums[x - tile.x0 + radius] = column_sum(src, x, y, tile.z, radius);
        for (int x = tile.x0; x < tile.x1; x++)
            imf_put(dst, x, y, tile.z, mean_of_columns(&sums[x - tile.x0], radius));
    }
}
