/* Records the types of a kernel's parameters, so that the host can compare a launch's arguments
 * with them. Not for direct use. */
#ifndef IMGFILTER_DETAIL_ARGUMENTS_H
#define IMGFILTER_DETAIL_ARGUMENTS_H

#include "each.h"

/* NOLINTBEGIN(bugprone-macro-parentheses, bugprone-sizeof-expression) */

/* _Generic cannot ask "any pointer?" or "any struct?". */
#define IMF_IS_LIKE_(value, example)                                                               \
    (__builtin_classify_type(value) == __builtin_classify_type(example))
#define IMF_KIND_(value)                                                                           \
    (IMF_IS_LIKE_(value, (void *)0)        ? IMF_ARG_POINTER | IMF_ARG_OF(IMF_BYTES)               \
     : IMF_IS_LIKE_(value, *(imf_rect *)0) ? IMF_ARG_STRUCT                                        \
     : IMF_IS_LIKE_(value, 0.0)            ? IMF_ARG_REAL                                          \
                                           : IMF_ARG_INTEGER)

#define IMF_WRITES_(kind, type) (IMF_ARG_##kind | IMF_ARG_OF(IMF_##type))
#define IMF_READS_(kind, type)  (IMF_WRITES_(kind, type) | IMF_ARG_READ_ONLY)

/* clang-format off */
#define IMF_PARAM_KIND_(type) _Generic(*(type *)0,                                                \
        imf_src: IMF_ARG_PLANES | IMF_ARG_READ_ONLY,  imf_dst: IMF_ARG_PLANES,                    \
        imf_src_u8: IMF_READS_(PLANES, U8),           imf_dst_u8: IMF_WRITES_(PLANES, U8),        \
        imf_src_u16: IMF_READS_(PLANES, U16),         imf_dst_u16: IMF_WRITES_(PLANES, U16),      \
        imf_src_f32: IMF_READS_(PLANES, F32),         imf_dst_f32: IMF_WRITES_(PLANES, F32),      \
        imf_src_u32: IMF_READS_(PLANES, U32),         imf_dst_u32: IMF_WRITES_(PLANES, U32),      \
        const void *: IMF_ARG_POINTER | IMF_ARG_READ_ONLY,  void *: IMF_ARG_POINTER,              \
        const uint8_t *: IMF_READS_(POINTER, U8),     uint8_t *: IMF_WRITES_(POINTER, U8),        \
        const uint16_t *: IMF_READS_(POINTER, U16),   uint16_t *: IMF_WRITES_(POINTER, U16),      \
        const float *: IMF_READS_(POINTER, F32),      float *: IMF_WRITES_(POINTER, F32),         \
        const int16_t *: IMF_READS_(POINTER, I16),    int16_t *: IMF_WRITES_(POINTER, I16),       \
        const int32_t *: IMF_READS_(POINTER, I32),    int32_t *: IMF_WRITES_(POINTER, I32),       \
        const uint32_t *: IMF_READS_(POINTER, U32),   uint32_t *: IMF_WRITES_(POINTER, U32),      \
        const int64_t *: IMF_READS_(POINTER, I64),    int64_t *: IMF_WRITES_(POINTER, I64),       \
        const uint64_t *: IMF_READS_(POINTER, U64),   uint64_t *: IMF_WRITES_(POINTER, U64),      \
        const double *: IMF_READS_(POINTER, F64),     double *: IMF_WRITES_(POINTER, F64),        \
        default: IMF_KIND_(*(type *)0))
/* clang-format on */

#define IMF_PARAM_(pair)          IMF_PARAM_OF_ pair
#define IMF_PARAM_OF_(type, name) {#type " " #name, IMF_PARAM_KIND_(type), sizeof(type)},

#define IMF_FORMAL_(pair)          IMF_FORMAL_OF_ pair
#define IMF_FORMAL_OF_(type, name) , type name __attribute__((unused))
#define IMF_ACTUAL_(pair)          IMF_ACTUAL_OF_ pair
#define IMF_ACTUAL_OF_(type, name) , name

/* NOLINTEND(bugprone-macro-parentheses, bugprone-sizeof-expression) */

#endif
