/* Turns a kernel into a CUDA entry point, under nvcc or NVRTC. Not for direct use. */
#ifndef IMGFILTER_DETAIL_KERNEL_GPU_H
#define IMGFILTER_DETAIL_KERNEL_GPU_H

#include "../types.h"
#include "arguments.h"

#define IMF_FN  static __device__ __forceinline__
#define IMF_X86 0
#define IMF_INDEPENDENT
#define IMF_UNROLL _Pragma("unroll")

/* A file of helpers need not use them all. */
#pragma nv_diag_suppress 177

extern __shared__ __align__(16) unsigned char imf_shared_[];

/* pin() sets the type of an imf_src or imf_dst to a constant, so that the tests of it fold away.
 * It works in place: a copy of an argument would move its arrays to the stack. */
template <class T> struct imf_any_ {
    enum { is_any = 0 };
    IMF_FN void pin(const T &, imf_type)
    {
    }
};
template <class T> struct imf_any_planes_ {
    enum { is_any = 1 };
    IMF_FN void pin(T &planes, imf_type type)
    {
        planes.type = type;
    }
};
template <> struct imf_any_<imf_src> : imf_any_planes_<imf_src> {
};
template <> struct imf_any_<imf_dst> : imf_any_planes_<imf_dst> {
};

/* clang-format off */

#define IMF_TAKES_ANY_(pair) IMF_TAKES_ANY_OF_ pair
#define IMF_TAKES_ANY_OF_(kind, name) | imf_any_<kind>::is_any
#define IMF_PIN_(pair) IMF_PIN_OF_ pair
#define IMF_PIN_OF_(kind, name) imf_any_<kind>::pin(name, imf_sample);

#define IMF_CALL_AS_(name, sample, ...)                                                            \
    {                                                                                              \
        const imf_type imf_sample = sample;                                                        \
        imf_part.type = sample;                                                                    \
        IMF_EACH_(IMF_PIN_, __VA_ARGS__)                                                           \
        imf_tile_##name(imf_part IMF_EACH_(IMF_ACTUAL_, __VA_ARGS__));                             \
    }

#define IMF_CALL_BY_TYPE_(name, ...)                                                               \
    if (!(0 IMF_EACH_(IMF_TAKES_ANY_, __VA_ARGS__)) || imf_part.type == IMF_U8)                    \
        IMF_CALL_AS_(name, IMF_U8, __VA_ARGS__)                                                    \
    else if (imf_part.type == IMF_U16)                                                             \
        IMF_CALL_AS_(name, IMF_U16, __VA_ARGS__)                                                   \
    else                                                                                           \
        IMF_CALL_AS_(name, IMF_F32, __VA_ARGS__)

#define IMF_TILE_BODY_(name, ...)                                                                  \
    IMF_FN void imf_tile_##name(const imf_tile tile IMF_EACH_(IMF_FORMAL_, __VA_ARGS__))

/* The size of this array tells the host how many parameters the kernel declares. */
#define IMF_ARITY_(name, ...)                                                                      \
    extern "C" { __device__ char imf_arity_##name[IMF_COUNT_(__VA_ARGS__)]; }

#define IMF_PORTABLE_(name, rows, ...)                                                             \
    IMF_ARITY_(name, __VA_ARGS__)                                                                  \
    IMF_ITEM_BODY_(name, __VA_ARGS__);                                                             \
    IMF_TILE_BODY_(name, __VA_ARGS__)                                                              \
    {                                                                                              \
        const unsigned x = tile.x0 + blockIdx.x * blockDim.x + threadIdx.x;                        \
        const unsigned y = tile.y0 + (blockIdx.y * blockDim.y + threadIdx.y) * (rows);             \
        const int z = tile.z + blockIdx.z;                                                         \
        if (x >= (unsigned)tile.x1)                                                                \
            return;                                                                                \
        if (y + (rows) <= (unsigned)tile.y1) {                                                     \
            IMF_UNROLL                                                                             \
            for (int row = 0; row < (rows); row++)                                                 \
                imf_item_##name(x, (int)y + row, z IMF_EACH_(IMF_ACTUAL_, __VA_ARGS__));           \
        } else if ((rows) > 1) {                                                                   \
            _Pragma("unroll 1")                                                                    \
            for (unsigned row = y; row < (unsigned)tile.y1; row++)                                 \
                imf_item_##name(x, row, z IMF_EACH_(IMF_ACTUAL_, __VA_ARGS__));                    \
        }                                                                                          \
    }                                                                                              \
    extern "C" __global__ void name(imf_tile imf_part IMF_EACH_(IMF_FORMAL_, __VA_ARGS__))         \
    {                                                                                              \
        IMF_CALL_BY_TYPE_(name, __VA_ARGS__)                                                       \
    }                                                                                              \
    IMF_ITEM_BODY_(name, __VA_ARGS__)

#define IMF_AREA_(width, height) ((width) * (height))

#define IMF_WIDEST_TUNED_ IMF_TUNED_
#define IMF_TUNED_(name, block, tile, ...)                                                         \
    IMF_ARITY_(name, __VA_ARGS__)                                                                  \
    IMF_TILE_BODY_(name, __VA_ARGS__);                                                             \
    extern "C" __global__ void __launch_bounds__(IMF_AREA_ block)                                  \
    name(imf_tile imf_part IMF_EACH_(IMF_FORMAL_, __VA_ARGS__))                                    \
    {                                                                                              \
        imf_part = imf_this_block_(imf_part, IMF_UNWRAP_ tile);                                    \
        IMF_CALL_BY_TYPE_(name, __VA_ARGS__)                                                       \
    }                                                                                              \
    IMF_TILE_BODY_(name, __VA_ARGS__)

#define IMF_GPU_ONLY_(name, ...) static_assert(true, "")

/* clang-format on */

IMF_FN imf_tile imf_this_block_(imf_tile tile, int width, int height)
{
    tile.x0 += blockIdx.x * width;
    tile.y0 += blockIdx.y * height;
    tile.x1 = tile.x0 + min(tile.x1 - tile.x0, width);
    tile.y1 = tile.y0 + min(tile.y1 - tile.y0, height);
    tile.z += blockIdx.z;
    tile.scratch = imf_shared_;
    return tile;
}

#endif
