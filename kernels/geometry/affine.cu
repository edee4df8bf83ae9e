#include "affine.h"

#include "common/samples.h"
#include "common/vectors.h"
#include "common/warp.h"

/* Pixels are taken down the tile, since the next row reads much the same samples. */
IMF_FN void map_tile(imf_tile tile, imf_src src, imf_dst dst, affine_map map, int interpolation)
{
    for (int x = tile.x0 + LANE; x < tile.x1; x += WARP_SIZE)
        for (int y = tile.y0 + WARP_INDEX; y < tile.y1; y += BLOCK_WARPS)
            map_pixel(src, dst, map, interpolation, x, y, tile.z);
}

/* The least and the greatest position that a tile reads. Rounding keeps the order of positions
 * along a row or a column, so they are those of corners. */
struct position_bounds {
    position low, high;
};

IMF_FN position_bounds bounds_of(imf_tile tile, affine_map map)
{
    const int left = tile.x0, right = tile.x1 - 1, top = tile.y0, bottom = tile.y1 - 1;
    const bool has_cos = map.cos > 0, has_sin = map.sin > 0;
    return {{source_position(map, has_cos ? left : right, has_sin ? bottom : top).x,
             source_position(map, has_sin ? left : right, has_cos ? top : bottom).y},
            {source_position(map, has_cos ? right : left, has_sin ? top : bottom).x,
             source_position(map, has_sin ? right : left, has_cos ? bottom : top).y}};
}

/* A slanted row of positions crosses many rows of the source, and the cache gives a warp one of
 * them at a time. So a tile copies the square that it reads, in whole vectors, to shared memory. */
enum { SQUARE_SIDE = 92 /* a tile's diagonal, and a pixel beyond each end */ };

struct source_square {
    uint4 *vectors;
    imf_type type;
    int left, top;

    /* It is odd, or all of a column would lie in one bank. */
    __device__ int row_vectors() const
    {
        return (SQUARE_SIDE * imf_type_size(type) + 2 * VECTOR_BYTES - 2) / VECTOR_BYTES | 1;
    }
    __device__ int pitch() const
    {
        return row_vectors() * VECTOR_BYTES / imf_type_size(type);
    }
    __device__ double sample(int index) const
    {
        return sample_double(type, type == IMF_U8    ? ((const uint8_t *)vectors)[index]
                                   : type == IMF_U16 ? ((const uint16_t *)vectors)[index]
                                                     : ((const uint32_t *)vectors)[index]);
    }
};

/* The source must have two rows and two columns at least. */
IMF_FN source_square copy_square(imf_src src, position_bounds read, int z)
{
    __shared__ uint4 vectors[SQUARE_SIDE * (SQUARE_SIDE * sizeof(float) / VECTOR_BYTES + 2)];
    const int length = VECTOR_BYTES / imf_type_size(src.type);
    double unused;
    const source_square square = {vectors, src.type,
                                  pixel_before(read.low.x, src.width, &unused) & -length,
                                  pixel_before(read.low.y, src.height, &unused)};
    const int right = pixel_before(read.high.x, src.width, &unused) + 1;
    const int bottom = pixel_before(read.high.y, src.height, &unused) + 1;
    IMF_UNROLL
    for (int first = 0; first < SQUARE_SIDE * square.row_vectors(); first += MAPPING_THREADS) {
        const unsigned i = first + threadIdx.x;
        const int x = square.left + i % square.row_vectors() * length;
        const int y = square.top + i / square.row_vectors();
        if (x <= right && y <= bottom)
            vectors[i] = __ldg((const uint4 *)IMF_ROW(src, y, z) + x / (unsigned)length);
    }
    return square;
}

/* As pixel_before, for a position that needs no bringing in. Adding 2^52 downward leaves its floor
 * in the low word, at a fraction of the cost of converting there and back. */
IMF_FN int inner_pixel_before(double at, double *fraction)
{
    const double shifted = __dadd_rd(at, 0x1p52);
    *fraction = at - (shifted - 0x1p52);
    return __double2loint(shifted);
}

IMF_FN double read_square(const source_square &square, int left, int top, double across,
                          double down)
{
    double rows[2];
    IMF_UNROLL
    for (int row = 0; row < 2; row++) {
        const int index = (top - square.top + row) * square.pitch() + (left - square.left);
        rows[row] = lerp(square.type, square.sample(index), square.sample(index + 1), across);
    }
    return lerp(square.type, rows[0], rows[1], down);
}

/* If IS_INNER, the tile is whole and reads only between the source's pixels. */
template <bool IS_INNER>
IMF_FN void map_from_square(imf_tile tile, imf_src src, imf_dst dst, affine_map map,
                            const source_square &square, const position *row_starts)
{
    constexpr int WARPS = MAPPING_THREADS / WARP_SIZE;
    dst.data = (char *)IMF_ROW(dst, tile.y0 + WARP_INDEX, tile.z) +
               (int64_t)(tile.x0 + LANE) * imf_type_size(dst.type);
#pragma unroll(IS_INNER ? 4 : 1)
    for (int y = 0; y < MAPPING_SIDE; y += WARPS) {
        const position start = row_starts[y + WARP_INDEX];
        IMF_UNROLL
        for (int column = 0; column < MAPPING_SIDE; column += WARP_SIZE) {
            if (!IS_INNER &&
                (LANE + column >= tile.x1 - tile.x0 || WARP_INDEX + y >= tile.y1 - tile.y0))
                continue;
            const int x = tile.x0 + LANE + column;
            const position at = {x * map.cos + start.x, x * map.sin + start.y};
            double value = map.background, across, down;
            if (IS_INNER || is_inside(map, at)) {
                const int left = IS_INNER ? inner_pixel_before(at.x, &across)
                                          : pixel_before(at.x, src.width, &across);
                const int top = IS_INNER ? inner_pixel_before(at.y, &down)
                                         : pixel_before(at.y, src.height, &down);
                value = read_square(square, left, top, across, down);
            }
            put_sampled(dst, column, y, 0, value);
        }
    }
}

IMF_TUNED_KERNEL(MAPPING(map_nearest))
{
    map_tile(tile, src, dst, map, INTERPOLATE_NONE);
}

IMF_TUNED_KERNEL(MAPPING(map_bilinear))
{
    if (src.width == 1 || src.height == 1) {
        map_tile(tile, src, dst, map, INTERPOLATE_BILINEAR);
        return;
    }
    __shared__ __align__(16) position row_starts[MAPPING_SIDE];
    const position_bounds read = bounds_of(tile, map);
    const source_square square = copy_square(src, read, tile.z);
    if (THREAD_INDEX < MAPPING_SIDE)
        row_starts[THREAD_INDEX] = row_position(map, tile.y0 + THREAD_INDEX);
    block_sync();

    const bool is_whole = tile.x1 - tile.x0 == MAPPING_SIDE && tile.y1 - tile.y0 == MAPPING_SIDE;
    const bool is_inner = read.low.x >= 0 && read.high.x < src.width - 1 && read.low.y >= 0 &&
                          read.high.y < src.height - 1;
    if (is_whole && is_inner)
        map_from_square<true>(tile, src, dst, map, square, row_starts);
    else
        map_from_square<false>(tile, src, dst, map, square, row_starts);
}

IMF_TUNED_KERNEL(MAPPING(map_bicubic))
{
    map_tile(tile, src, dst, map, INTERPOLATE_BICUBIC);
}
