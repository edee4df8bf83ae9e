/* The loop of a kernel that makes three planes of the three of 8-bit RGB, pixel by pixel.
 *
 * `statement` reads the samples in `in`, and sets raw samples in `out`. Launch it as a MAP_KERNEL,
 * with a third of the planes as the depth. */
#ifndef KERNELS_COLOR_MAP_COLORS_H
#define KERNELS_COLOR_MAP_COLORS_H

#include "common/map.h"

#define MAP_COLORS(type, dst, rgb, statement)                                                      \
    do {                                                                                           \
        const imf_src source = PLANES_AS(IMF_U8, rgb);                                             \
        const imf_dst output = PLANES_AS(type, dst);                                               \
        MAP_COLORS_TILE(statement)                                                                 \
    } while (0)

#if IMF_GPU

#define MAP_COLORS_TILE(statement)                                                                 \
    map_colors_tile(tile, output, source, [&](const uint32_t *in, uint32_t *out) { statement; });

template <class Map> IMF_FN void map_colors_tile(imf_tile tile, imf_dst dst, imf_src rgb, Map map)
{
    const int length = VECTOR_BYTES / imf_type_size(dst.type);
    const int x = tile.x0 + threadIdx.x * length % MAP_WIDTH;
    if (x >= tile.x1)
        return;
    for (int y = tile.y0 + threadIdx.x * length / MAP_WIDTH; y < tile.y1;
         y += MAP_THREADS * length / MAP_WIDTH) {
        sample_vector loaded[3], mapped[3] = {};
        IMF_UNROLL
        for (int c = 0; c < 3; c++)
            loaded[c] = load_vector(rgb, x, y, 3 * tile.z + c, length);
        IMF_UNROLL
        for (int i = 0; i < length; i++) {
            uint32_t in[3], out[3];
            IMF_UNROLL
            for (int c = 0; c < 3; c++)
                in[c] = vector_sample(loaded[c], IMF_U8, i);
            map(in, out);
            IMF_UNROLL
            for (int c = 0; c < 3; c++)
                add_to_vector(mapped[c], dst.type, i, out[c]);
        }
        IMF_UNROLL
        for (int c = 0; c < 3; c++)
            store_vector(dst, x, y, 3 * tile.z + c, length, mapped[c]);
    }
}

#else

#define MAP_COLORS_TILE(statement)                                                                 \
    for (int y = tile.y0, z = 3 * tile.z; y < tile.y1; y++) {                                      \
        IMF_INDEPENDENT                                                                            \
        for (int x = tile.x0; x < tile.x1; x++) {                                                  \
            const uint32_t in[] = {imf_get_raw(source, x, y, z), imf_get_raw(source, x, y, z + 1), \
                                   imf_get_raw(source, x, y, z + 2)};                              \
            uint32_t out[3];                                                                       \
            statement;                                                                             \
            imf_put_raw(output, x, y, z, out[0]);                                                  \
            imf_put_raw(output, x, y, z + 1, out[1]);                                              \
            imf_put_raw(output, x, y, z + 2, out[2]);                                              \
        }                                                                                          \
    }

#endif

#endif
