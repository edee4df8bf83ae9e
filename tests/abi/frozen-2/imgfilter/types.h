/* What a plugin and its kernels share. The structs here are kernel arguments, so unlike the rest
 * of the ABI they never grow. */
#ifndef IMGFILTER_TYPES_H
#define IMGFILTER_TYPES_H

#ifdef __CUDACC_RTC__
/* NVRTC has no standard headers. */
typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned int uint32_t;
typedef long int64_t;
typedef unsigned long uint64_t;
typedef unsigned long uintptr_t;
#else
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#endif

/* Element types. An image's samples are one of the first three. */
typedef int32_t imf_type;
enum {
    IMF_U8 = 1,
    IMF_U16 = 2,
    IMF_F32 = 3,
    IMF_I16 = 4,
    IMF_I32 = 5,
    IMF_U32 = 6,
    IMF_I64 = 7,
    IMF_U64 = 8,
    IMF_F64 = 9,
    IMF_BYTES = 10, /* structs of the plugin's own */
};

#ifdef __CUDACC__
#define IMF_ANYWHERE_ static __host__ __device__ __forceinline__
#else
#define IMF_ANYWHERE_ static inline __attribute__((always_inline))
#endif

IMF_ANYWHERE_ int32_t imf_type_size(imf_type type)
{
    return type == IMF_U8 || type == IMF_BYTES                     ? 1
           : type == IMF_U16 || type == IMF_I16                    ? 2
           : type == IMF_I64 || type == IMF_U64 || type == IMF_F64 ? 8
                                                                   : 4;
}

/* Rows of a buffer from the host start on this boundary, unless the plugin asks for a dense
 * layout. A kernel may read and write the padding that ends each row. */
enum { IMF_ROW_ALIGNMENT = 64 };

/* `depth` planes of `width` x `height` elements in the memory of the job's device. `pitch` and
 * `stride` are the bytes from one row, and from one plane, to the next. */
#define IMF_PLANES_OF(name, element)                                                               \
    typedef struct name {                                                                          \
        element *data; /* NOLINT(bugprone-macro-parentheses) */                                    \
        int64_t pitch, stride;                                                                     \
        int32_t width, height, depth;                                                              \
        imf_type type;                                                                             \
    } name

/* As the plugin holds it. `data` may be dereferenced only when the job's device is the CPU. */
IMF_PLANES_OF(imf_buffer, void);

/* As a kernel receives it: a src is read only, and nothing may write to it during the launch.
 * imf_src and imf_dst take any sample type, but all of them the same one in one launch. */
IMF_PLANES_OF(imf_src, const void);
IMF_PLANES_OF(imf_dst, void);
IMF_PLANES_OF(imf_src_u8, const uint8_t);
IMF_PLANES_OF(imf_dst_u8, uint8_t);
IMF_PLANES_OF(imf_src_u16, const uint16_t);
IMF_PLANES_OF(imf_dst_u16, uint16_t);
IMF_PLANES_OF(imf_src_f32, const float);
IMF_PLANES_OF(imf_dst_f32, float);
IMF_PLANES_OF(imf_src_u32, const uint32_t);
IMF_PLANES_OF(imf_dst_u32, uint32_t);

typedef struct imf_rect {
    int32_t x, y, width, height;
} imf_rect;

/* The part of a launch given to one GPU block or to one call on the CPU: columns x0 to x1 - 1 of
 * rows y0 to y1 - 1 in plane z. */
typedef struct imf_tile {
    int32_t x0, y0, x1, y1, z;
    imf_type type; /* of the launch's imf_src and imf_dst arguments; 0 if it has none */
    /* Uninitialised and private to the tile: the launch's `shared_bytes` of shared memory on a
     * GPU, 16-byte aligned, or its `scratch_bytes` on the CPU, 64-byte aligned. */
    void *scratch;
} imf_tile;

#endif
