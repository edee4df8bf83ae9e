/* The loop of every kernel whose output sample depends only on the input samples at its place.
 *
 *     MAP_KERNEL(brighter, (imf_src, a), (imf_src, b), (imf_dst, dst))
 *     {
 *         MAP(dst, imf_max(in[0], in[1]), a, b);
 *     }
 *
 * `in` holds a raw sample of each source, three at most, and the value is a raw sample that fits
 * the output. A source of one plane serves every plane of the output, and a source may be the
 * output itself. Launch it over whole rows of aligned buffers: a GPU also maps some padding. */
#ifndef KERNELS_COMMON_MAP_H
#define KERNELS_COMMON_MAP_H

#include "samples.h"

enum { MAP_THREADS = 256, MAP_WIDTH = 512, MAP_HEIGHT = 8 };

#define MAP_KERNEL(name, ...)                                                                      \
    IMF_TUNED_KERNEL(name, IMF_BLOCK(MAP_THREADS, 1), IMF_TILE(MAP_WIDTH, MAP_HEIGHT), __VA_ARGS__)

#define MAP(dst, value, ...) MAP_TO((dst).type, dst, value, __VA_ARGS__)

/* For an output such as imf_dst_u8, whose type is not that of the sources. */
#define MAP_TO(type, dst, value, ...)                                                              \
    do {                                                                                           \
        const imf_src sources[] = {__VA_ARGS__};                                                   \
        const imf_dst output = PLANES_AS(type, dst);                                               \
        MAP_TILE(output, sources, value)                                                           \
    } while (0)

/* Initialises an imf_src or imf_dst from other planes. A constant type folds the tests of it. */
#define PLANES_AS(type, planes)                                                                    \
    {                                                                                              \
        (planes).data, (planes).pitch, (planes).stride, (planes).width, (planes).height,           \
            (planes).depth, (type)                                                                 \
    }

/* One colour of an image, as a source of one plane. */
IMF_FN imf_src color_plane(imf_src src, int color)
{
    src.data = IMF_ROW(src, 0, color);
    src.depth = 1;
    return src;
}

IMF_FN int map_source_plane(imf_src src, int z)
{
    return src.depth == 1 ? 0 : z;
}

#if IMF_GPU

#include "vectors.h"

#define MAP_TILE(output, sources, value)                                                           \
    map_tile(tile, output, sources, [&](const uint32_t *in) -> uint32_t { return value; });

/* A thread loads all of its vectors before it computes any, which keeps the memory bus full. */
template <int COUNT, class Value>
IMF_FN void map_tile(imf_tile tile, imf_dst dst, const imf_src (&sources)[COUNT], Value value)
{
    constexpr int SAMPLES = MAP_WIDTH * MAP_HEIGHT / MAP_THREADS, MOST_VECTORS = SAMPLES / 4;
    int widest = imf_type_size(dst.type);
    IMF_UNROLL
    for (int s = 0; s < COUNT; s++)
        widest = imf_max(widest, imf_type_size(sources[s].type));
    const int length = VECTOR_BYTES / widest;
    const int x = tile.x0 + threadIdx.x * length % MAP_WIDTH;
    const int first_y = tile.y0 + threadIdx.x * length / MAP_WIDTH;
    const int y_step = MAP_THREADS * length / MAP_WIDTH;
    if (x >= tile.x1)
        return;

    sample_vector loaded[MOST_VECTORS][COUNT];
    IMF_UNROLL
    for (int r = 0; r < MOST_VECTORS; r++) {
        const int y = first_y + r * y_step;
        IMF_UNROLL
        for (int s = 0; s < COUNT; s++)
            if (r * length < SAMPLES && y < tile.y1)
                loaded[r][s] =
                    load_vector(sources[s], x, y, map_source_plane(sources[s], tile.z), length);
    }
    IMF_UNROLL
    for (int r = 0; r < MOST_VECTORS; r++) {
        const int y = first_y + r * y_step;
        if (r * length >= SAMPLES || y >= tile.y1)
            return;
        sample_vector mapped = {};
        IMF_UNROLL
        for (int i = 0; i < VECTOR_BYTES; i++) {
            if (i >= length)
                break;
            uint32_t in[COUNT];
            IMF_UNROLL
            for (int s = 0; s < COUNT; s++)
                in[s] = vector_sample(loaded[r][s], sources[s].type, i);
            add_to_vector(mapped, dst.type, i, value(in));
        }
        store_vector(dst, x, y, tile.z, length, mapped);
    }
}

#else

#define MAP_TILE(output, sources, value)                                                           \
    for (int y = tile.y0; y < tile.y1; y++) {                                                      \
        IMF_INDEPENDENT                                                                            \
        for (int x = tile.x0; x < tile.x1; x++) {                                                  \
            enum { COUNT = sizeof(sources) / sizeof(imf_src) };                                    \
            const uint32_t in[] __attribute__((unused)) = {                                        \
                MAP_GET(sources, 0), MAP_GET(sources, 1 % COUNT), MAP_GET(sources, 2 % COUNT)};    \
            imf_put_raw(output, x, y, tile.z, value);                                              \
        }                                                                                          \
    }
#define MAP_GET(sources, s) imf_get_raw((sources)[s], x, y, map_source_plane((sources)[s], tile.z))

#endif

#endif
