/* Turns a kernel into loops for the CPU: one for each sample type and instruction set, so that
 * the compiler sees both as constants and vectorises. Not for direct use. */
#ifndef IMGFILTER_DETAIL_KERNEL_CPU_H
#define IMGFILTER_DETAIL_KERNEL_CPU_H

#include "../module.h"

#include <math.h>
#include <string.h>

#define IMF_FN static inline __attribute__((always_inline, unused))

#ifdef __x86_64__
#define IMF_X86     1
#define IMF_AVX2    __attribute__((target("avx2,fma")))
#define IMF_AVX512_ __attribute__((target("fma,avx512f,avx512vl,avx512bw,avx512dq")))
#define IMF_HAS_AVX512_                                                                            \
    (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&                   \
     __builtin_cpu_supports("avx512dq"))
#else
#define IMF_X86 0
#define IMF_AVX2
#define IMF_AVX512_
#define IMF_HAS_AVX512_ 0
#endif

#ifdef __clang__
#define IMF_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#pragma clang diagnostic ignored "-Wpass-failed"
#else
#define IMF_INDEPENDENT _Pragma("GCC ivdep")
#endif
#define IMF_UNROLL _Pragma("GCC unroll 64")

/* Under a sanitizer nothing vectorises, so copies of the same source only slow the compiler. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define IMF_COPIES_ 0
#else
#define IMF_COPIES_ 1
#endif

/* NOLINTBEGIN(bugprone-macro-parentheses) */
/* clang-format off */

#define IMF_TAKES_ANY_(pair) IMF_TAKES_ANY_OF_ pair
#define IMF_TAKES_ANY_OF_(kind, name) | _Generic((kind *)0, imf_src *: 1, imf_dst *: 1, default: 0)

#define IMF_LOCAL_(pair) IMF_LOCAL_OF_ pair
#define IMF_LOCAL_OF_(kind, name)                                                                  \
    kind name = *(kind *)*imf_args++;                                                              \
    _Generic(&name, imf_src *: &name, imf_dst *: &name, default: &imf_part)->type = imf_sample;

#define IMF_CPU_ENTRY_(entry, name, avx2, ...)                                                     \
    static void entry(const imf_tile *tile, void *const *args)                                     \
    {                                                                                              \
        if (!(0 IMF_EACH_(IMF_TAKES_ANY_, __VA_ARGS__)) ||                                         \
            (IMF_COPIES_ && tile->type == IMF_U8))                                                 \
            imf_unpack_##name(*tile, args, IMF_U8, avx2);                                          \
        else if (!IMF_COPIES_)                                                                     \
            imf_unpack_##name(*tile, args, tile->type, avx2);                                      \
        else if (tile->type == IMF_U16)                                                            \
            imf_unpack_##name(*tile, args, IMF_U16, avx2);                                         \
        else                                                                                       \
            imf_unpack_##name(*tile, args, IMF_F32, avx2);                                         \
    }

#define IMF_TILE_BODY_(name, ...)                                                                  \
    IMF_FN void imf_tile_##name(const imf_tile tile, const bool avx2 __attribute__((unused))       \
                                IMF_EACH_(IMF_FORMAL_, __VA_ARGS__))

#define IMF_AVX2_ENTRY_(name, ...)                                                                 \
    IMF_AVX2 IMF_CPU_ENTRY_(imf_avx2_##name, name, IMF_X86, __VA_ARGS__)

/* For a kernel that is bound by arithmetic, and so repays a third copy of its code. */
#define IMF_WIDEST_ENTRY_(name, ...)                                                               \
    IMF_AVX2 IMF_CPU_ENTRY_(imf_256_bit_##name, name, IMF_X86, __VA_ARGS__)                        \
    IMF_AVX512_ IMF_CPU_ENTRY_(imf_512_bit_##name, name, IMF_X86, __VA_ARGS__)                     \
    static void imf_avx2_##name(const imf_tile *tile, void *const *args)                           \
    {                                                                                              \
        (IMF_COPIES_ && IMF_HAS_AVX512_ ? imf_512_bit_##name : imf_256_bit_##name)(tile, args);    \
    }

/* Ends with the head of the function that does a tile. */
#define IMF_CPU_KERNEL_(name, vector_entry, style, block, tile, ...)                               \
    IMF_TILE_BODY_(name, __VA_ARGS__);                                                             \
    IMF_FN void imf_unpack_##name(imf_tile imf_part, void *const *imf_args, imf_type imf_sample,   \
                                  bool imf_avx2)                                                   \
    {                                                                                              \
        IMF_EACH_(IMF_LOCAL_, __VA_ARGS__)                                                         \
        imf_tile_##name(imf_part, imf_avx2 IMF_EACH_(IMF_ACTUAL_, __VA_ARGS__));                   \
    }                                                                                              \
    IMF_CPU_ENTRY_(imf_cpu_##name, name, false, __VA_ARGS__)                                       \
    vector_entry(name, __VA_ARGS__)                                                                \
    IMF_DECLARED_(name, style, block, tile, imf_cpu_##name, IMF_X86 ? imf_avx2_##name : NULL,      \
                  __VA_ARGS__);                                                                    \
    IMF_TILE_BODY_(name, __VA_ARGS__)

#define IMF_PORTABLE_(name, rows, ...)                                                             \
    IMF_ITEM_BODY_(name, __VA_ARGS__);                                                             \
    IMF_CPU_KERNEL_(name, IMF_AVX2_ENTRY_, IMF_STYLE_PORTABLE, (0, 0), (1, rows), __VA_ARGS__)     \
    {                                                                                              \
        for (int y = tile.y0; y < tile.y1; y++) {                                                  \
            IMF_INDEPENDENT                                                                        \
            for (int x = tile.x0; x < tile.x1; x++)                                                \
                imf_item_##name(x, y, tile.z IMF_EACH_(IMF_ACTUAL_, __VA_ARGS__));                 \
        }                                                                                          \
    }                                                                                              \
    IMF_ITEM_BODY_(name, __VA_ARGS__)

#define IMF_TUNED_(name, block, tile, ...)                                                         \
    IMF_CPU_KERNEL_(name, IMF_AVX2_ENTRY_, IMF_STYLE_TUNED, block, tile, __VA_ARGS__)

#define IMF_WIDEST_TUNED_(name, block, tile, ...)                                                  \
    IMF_CPU_KERNEL_(name, IMF_WIDEST_ENTRY_, IMF_STYLE_TUNED, block, tile, __VA_ARGS__)

#define IMF_GPU_ONLY_(name, block, tile, ...)                                                      \
    IMF_DECLARED_(name, IMF_STYLE_TUNED, block, tile, NULL, NULL, __VA_ARGS__)

/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
