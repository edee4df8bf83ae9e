/* Loops that the compiler vectorises twice: for any processor, and for one with AVX2. */
#ifndef CODEC_PIXELS_VECTORISE_H
#define CODEC_PIXELS_VECTORISE_H

#include "base/cpus.h"

#include <stdatomic.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))

#ifdef __x86_64__
#define FOR_AVX2 __attribute__((target("avx2,bmi2")))
#define HAS_BMI2 __builtin_cpu_supports("bmi2")
#else
#define FOR_AVX2
#define HAS_BMI2 false
#endif

static inline bool vectorise_with_avx2(void)
{
    enum { UNKNOWN, NO, YES };
    static atomic_int answer;
    if (answer == UNKNOWN)
        answer = cpus_have_avx2() && HAS_BMI2 ? YES : NO;
    return answer == YES;
}

/* Defines the function `name` from the ALWAYS_INLINE function `name##_loop`. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define VECTORISED(name, parameters, arguments)                                                    \
    FOR_AVX2 static void name##_avx2 parameters                                                    \
    {                                                                                              \
        name##_loop arguments;                                                                     \
    }                                                                                              \
    void name parameters                                                                           \
    {                                                                                              \
        if (vectorise_with_avx2())                                                                 \
            name##_avx2 arguments;                                                                 \
        else                                                                                       \
            name##_loop arguments;                                                                 \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
