#include "affine.h"

#include "common/warp.h"

/* Pixels are taken down the tile, since the next row reads much the same samples. */
IMF_FN void map_tile(imf_tile tile, imf_src src, imf_dst dst, affine_map map, int interpolation)
{
    for (int x = tile.x0 + LANE; x < tile.x1; x += WARP_SIZE)
        for (int y = tile.y0 + WARP_INDEX; y < tile.y1; y += BLOCK_WARPS)
            map_pixel(src, dst, map, interpolation, x, y, tile.z);
}

IMF_TUNED_KERNEL(MAPPING(map_nearest))
{
    map_tile(tile, src, dst, map, INTERPOLATE_NONE);
}

IMF_TUNED_KERNEL(MAPPING(map_bilinear))
{
    map_tile(tile, src, dst, map, INTERPOLATE_BILINEAR);
}

IMF_TUNED_KERNEL(MAPPING(map_bicubic))
{
    map_tile(tile, src, dst, map, INTERPOLATE_BICUBIC);
}
