/* For kernel authors: one text that compiles for the CPU under a C compiler, and for the GPU
 * under nvcc or NVRTC. A kernel file includes only this header and headers of its own, and marks
 * its helpers IMF_FN.
 *
 * Parameters are (type, name) pairs, 16 at most: planes (see types.h), pointers to a buffer's
 * elements, numbers, or structs of numbers. The host checks each launch against them.
 *
 * Results are the same on every device if a kernel keeps to + - * /, sqrt, fma, floor, fabs, their
 * float forms, the helpers below and those of elementary.h, and adds floats in a fixed order. */
#ifndef IMGFILTER_KERNEL_H
#define IMGFILTER_KERNEL_H

#ifdef __CUDACC__
#define IMF_GPU 1
#include "detail/kernel_gpu.h"
#else
#define IMF_GPU 0
#include "detail/kernel_cpu.h"
#endif

#include "detail/window_shape.h"

/* A kernel written once. The body runs for each (x, y, z) of the launch's extent, in any order
 * and in parallel, so no item may read what another writes.
 *
 *     IMF_KERNEL(halve, (imf_src, src), (imf_dst, dst))
 *     {
 *         imf_put(dst, x, y, z, imf_get(src, x, y, z) / 2);
 *     }
 */
#define IMF_KERNEL(name, ...) IMF_PORTABLE_(name, 1, __VA_ARGS__)

/* The same, for a body of a few operations: a GPU thread does several items, which keeps enough
 * loads in flight to fill the memory bus. */
#define IMF_POINT_KERNEL(name, ...) IMF_PORTABLE_(name, 8, __VA_ARGS__)

/* A kernel that reads a few neighbours of each pixel, at offsets written in its text. The body
 * also has `window`, for imf_near. It is launched by imf_launch_window (window.h), which names
 * the input and the window's shape, and it may declare 14 parameters.
 *
 *     IMF_WINDOW_KERNEL(slope, (imf_dst_f32, dst))
 *     {
 *         IMF_AT(dst, x, y, z) = imf_near(window, 1, 0) - imf_near(window, -1, 0);
 *     }
 */
#define IMF_WINDOW_KERNEL(name, ...) IMF_WINDOW_(name, __VA_ARGS__)

/* A window kernel that visits every neighbour in the shape, row by row from the top left. Unlike
 * a loop in the body, this vectorises. The body is run again for each step, so only `totals`,
 * which start at zero, last from one step to the next. Each block may be left out.
 *
 *     IMF_FOLD_KERNEL(spread, IMF_TOTALS((float, low), (float, high)), (imf_dst, dst))
 *     {
 *         IMF_AT_START {
 *             totals->low = totals->high = imf_near(window, 0, 0);
 *         }
 *         IMF_FOR_NEIGHBOURS {
 *             totals->low = imf_minf(totals->low, imf_near(window, dx, dy));
 *             totals->high = imf_maxf(totals->high, imf_near(window, dx, dy));
 *         }
 *         IMF_AT_END {
 *             imf_put(dst, x, y, z, totals->high - totals->low);
 *         }
 *     }
 */
#define IMF_FOLD_KERNEL(name, totals, ...) IMF_FOLD_(name, totals, __VA_ARGS__)
#define IMF_TOTALS(...)                    (__VA_ARGS__)
#define IMF_AT_START                       if (imf_step == IMF_STEP_START_)
#define IMF_FOR_NEIGHBOURS                 if (imf_step == IMF_STEP_NEIGHBOUR_)
#define IMF_AT_END                         if (imf_step == IMF_STEP_END_)

/* A kernel with a body for each device, which does all of `tile` (see imf_tile).
 *
 *     #define BLUR blur, IMF_BLOCK(32, 8), IMF_TILE(128, 32), (imf_src, src), (imf_dst, dst)
 *     IMF_TUNED_KERNEL(BLUR) { ... }      in blur.cu, and again in blur_cpu.c
 *
 * On a GPU, each thread of a block runs the body, and `tile` is at most IMF_TILE in size. On the
 * CPU one thread runs it, and `tile` is a rectangle of whole tiles; either is cut at the extent's
 * end. The CPU body is compiled with and without AVX2, and the constant `avx2` says which: it
 * may then call functions marked IMF_AVX2, which exist where IMF_X86 is 1. */
#define IMF_TUNED_KERNEL(...)    IMF_TUNED_(__VA_ARGS__)
#define IMF_BLOCK(width, height) (width, height)
#define IMF_TILE(width, height)  (width, height)

/* Declares, in a C file, a tuned kernel that has no CPU body. */
#define IMF_GPU_ONLY_KERNEL(...) IMF_GPU_ONLY_(__VA_ARGS__)

#define IMF_ITEM_BODY_(name, ...)                                                                  \
    IMF_FN void imf_item_##name(                                                                   \
        const int x __attribute__((unused)), const int y __attribute__((unused)),                  \
        const int z __attribute__((unused)) IMF_EACH_(IMF_FORMAL_, __VA_ARGS__))

/* Loops. IMF_UNROLL before one with a constant count unrolls it; IMF_INDEPENDENT promises that
 * its iterations do not overlap in memory, so that it vectorises. */

/* A table that kernels can index, declared outside them: IMF_CONSTANT int steps[] = {1, 2, 4}; */
#if IMF_GPU
#define IMF_CONSTANT static __device__ const
#else
#define IMF_CONSTANT __attribute__((unused)) static const
#endif

/* A row of any planes, as a pointer to their element type; and an element of typed planes. */
#if IMF_GPU
#define IMF_ROW(planes, y, z) ((decltype((planes).data))IMF_ROW_BYTES_(planes, y, z))
#else
#define IMF_ROW(planes, y, z) ((__typeof__((planes).data))IMF_ROW_BYTES_(planes, y, z))
#endif
#define IMF_AT(planes, x, y, z) (IMF_ROW(planes, y, z)[x])
#define IMF_ROW_BYTES_(planes, y, z)                                                               \
    ((char *)(planes).data + (planes).stride * (z) + (planes).pitch * (y))

/* Arithmetic whose edge cases are the same on every device. */

IMF_FN int imf_min(int a, int b)
{
    return b < a ? b : a;
}
IMF_FN int imf_max(int a, int b)
{
    return b > a ? b : a;
}
IMF_FN int imf_clamp(int v, int low, int high)
{
    return imf_min(imf_max(v, low), high);
}

/* These return `a` if either is NaN, or if they are equal. */
IMF_FN float imf_minf(float a, float b)
{
    return b < a ? b : a;
}
IMF_FN float imf_maxf(float a, float b)
{
    return b > a ? b : a;
}

IMF_FN bool imf_is_nan(float v)
{
    return v != v;
}

IMF_FN uint32_t imf_float_bits(float v)
{
    uint32_t bits;
    memcpy(&bits, &v, sizeof bits);
    return bits;
}

IMF_FN float imf_float_from_bits(uint32_t bits)
{
    float v;
    memcpy(&v, &bits, sizeof v);
    return v;
}

IMF_FN uint64_t imf_double_bits(double v)
{
    uint64_t bits;
    memcpy(&bits, &v, sizeof bits);
    return bits;
}

IMF_FN double imf_double_from_bits(uint64_t bits)
{
    double v;
    memcpy(&v, &bits, sizeof v);
    return v;
}

#define IMF_NAN       imf_float_from_bits(0x7fc00000)
#define IMF_INFINITY  imf_float_from_bits(0x7f800000)
#define IMF_FLOAT_MAX 3.40282347e+38f

/* Since ABI 2. */
IMF_FN bool imf_is_finite(float v)
{
    return fabsf(v) < IMF_INFINITY;
}

/* Processors disagree on the bits of a NaN they compute; this gives the one to store. */
IMF_FN float imf_canonical(float v)
{
    return imf_is_nan(v) ? IMF_NAN : v;
}

/* Toward zero. NaN gives 0, and values beyond the range its nearest end. */
IMF_FN int32_t imf_trunc(double v)
{
    const double number = v == v ? v : 0;
    const double raised = number < -2147483648.0 ? -2147483648.0 : number;
    return (int32_t)(raised > 2147483647.0 ? 2147483647.0 : raised);
}

/* Adds 0.5, clamps to 0..`most` and truncates, as ImageJ stores a float. NaN gives 0. */
IMF_FN int imf_round_to(float v, float most)
{
    const float raised = v + 0.5f;
#if IMF_GPU
    return (int)imf_minf(most, imf_maxf(0, raised));
#else
    /* Positive floats are ordered as their bits are, and gcc vectorises that far better. */
    const int bits = (int)imf_float_bits(raised) & -(raised > 0);
    return (int)imf_float_from_bits((uint32_t)imf_min(bits, (int)imf_float_bits(most)));
#endif
}

/* Samples of any type. */

IMF_FN float imf_white(imf_type type)
{
    return type == IMF_U8 ? 255 : type == IMF_U16 ? 65535 : 1;
}

#if IMF_GPU
#define IMF_LOAD_(pointer) __ldg(pointer)
#else
#define IMF_LOAD_(pointer) (*(pointer))
#endif

/* The sample as it is stored: an integer's value, or a float's bits. */
IMF_FN uint32_t imf_get_raw(imf_src src, int x, int y, int z)
{
    const void *row = IMF_ROW(src, y, z);
    if (src.type == IMF_U8)
        return IMF_LOAD_((const uint8_t *)row + x);
    if (src.type == IMF_U16)
        return IMF_LOAD_((const uint16_t *)row + x);
    return imf_float_bits(IMF_LOAD_((const float *)row + x));
}

IMF_FN void imf_put_raw(imf_dst dst, int x, int y, int z, uint32_t raw)
{
    void *row = IMF_ROW(dst, y, z);
    if (dst.type == IMF_U8)
        ((uint8_t *)row)[x] = (uint8_t)raw;
    else if (dst.type == IMF_U16)
        ((uint16_t *)row)[x] = (uint16_t)raw;
    else
        ((float *)row)[x] = imf_float_from_bits(raw);
}

/* The sample's value, unscaled. */
IMF_FN float imf_get(imf_src src, int x, int y, int z)
{
    const uint32_t raw = imf_get_raw(src, x, y, z);
    return src.type == IMF_F32 ? imf_float_from_bits(raw) : (float)(int)raw;
}

/* Outside the image, the nearest sample inside it. */
IMF_FN float imf_get_clamped(imf_src src, int x, int y, int z)
{
    return imf_get(src, imf_clamp(x, 0, src.width - 1), imf_clamp(y, 0, src.height - 1), z);
}

/* Stores a computed value: rounded and clamped into integer samples, as it is into floats. */
IMF_FN void imf_put(imf_dst dst, int x, int y, int z, float v)
{
    imf_put_raw(dst, x, y, z,
                dst.type == IMF_F32 ? imf_float_bits(imf_canonical(v))
                                    : (uint32_t)imf_round_to(v, imf_white(dst.type)));
}

/* The surroundings of one pixel, in a window or fold kernel. */
typedef struct imf_window {
    imf_shape shape;
    imf_src src;
    const float *centre_;
    int pitch_, x_, y_, z_;
    bool is_copied_;
} imf_window;

/* The sample at (x + dx, y + dy) as imf_get_clamped gives it. The offsets must be within the
 * shape's reach. */
IMF_FN float imf_near(imf_window window, int dx, int dy)
{
    if (window.is_copied_)
        return window.centre_[dy * window.pitch_ + dx];
    return imf_get_clamped(window.src, window.x_ + dx, window.y_ + dy, window.z_);
}

/* Integer atomics, which return the value they found. There are none for floats, whose sums would
 * depend on the order. */

#if IMF_GPU

IMF_FN uint32_t imf_atomic_add(uint32_t *at, uint32_t v)
{
    return atomicAdd(at, v);
}
IMF_FN uint32_t imf_atomic_min(uint32_t *at, uint32_t v)
{
    return atomicMin(at, v);
}
IMF_FN uint32_t imf_atomic_max(uint32_t *at, uint32_t v)
{
    return atomicMax(at, v);
}

IMF_FN uint64_t imf_atomic_add64(uint64_t *at, uint64_t v)
{
    return atomicAdd((unsigned long long *)at, (unsigned long long)v);
}

#else

/* NOLINTBEGIN(readability-non-const-parameter) */
#define IMF_REPLACE_(at, seen, v)                                                                  \
    __atomic_compare_exchange_n(at, seen, v, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)

IMF_FN uint32_t imf_atomic_add(uint32_t *at, uint32_t v)
{
    return __atomic_fetch_add(at, v, __ATOMIC_RELAXED);
}

IMF_FN uint32_t imf_atomic_min(uint32_t *at, uint32_t v)
{
    uint32_t seen = __atomic_load_n(at, __ATOMIC_RELAXED);
    while (v < seen && !IMF_REPLACE_(at, &seen, v))
        continue;
    return seen;
}

IMF_FN uint32_t imf_atomic_max(uint32_t *at, uint32_t v)
{
    uint32_t seen = __atomic_load_n(at, __ATOMIC_RELAXED);
    while (v > seen && !IMF_REPLACE_(at, &seen, v))
        continue;
    return seen;
}

IMF_FN uint64_t imf_atomic_add64(uint64_t *at, uint64_t v)
{
    return __atomic_fetch_add(at, v, __ATOMIC_RELAXED);
}
/* NOLINTEND(readability-non-const-parameter) */

#endif

#include "detail/kernel_window.h"
#include "elementary.h"

#endif
