/* The fold of fold_cpu.h by sum, over integer samples. */
#ifndef KERNELS_RANK_SUMS_CPU_H
#define KERNELS_RANK_SUMS_CPU_H

#include "fold_cpu.h"

#define PLUS(total, v)        ((total) + (v))
#define PLUS_SQUARE(total, v) ((total) + (uint32_t)(v) * (v))

/* The analyzer cannot tell that a segment lies inside the image, and so that its columns are set.
 */
/* NOLINTBEGIN(clang-analyzer-core.UndefinedBinaryOperatorResult) */
DEFINE_DISC_FOLD(sum_u8, uint8_t, int32_t, 0, PLUS, PLUS)
DEFINE_DISC_FOLD(sum_u16, uint16_t, int32_t, 0, PLUS, PLUS)
DEFINE_DISC_FOLD(wide_sum_u16, uint16_t, int64_t, (int64_t)0, PLUS, PLUS)
DEFINE_DISC_FOLD(squares_u8, uint8_t, int32_t, 0, PLUS_SQUARE, PLUS)
DEFINE_DISC_FOLD(wide_squares_u8, uint8_t, int64_t, (int64_t)0, PLUS_SQUARE, PLUS)
DEFINE_DISC_FOLD(wide_squares_u16, uint16_t, int64_t, (int64_t)0, PLUS_SQUARE, PLUS)
/* NOLINTEND(clang-analyzer-core.UndefinedBinaryOperatorResult) */

/* Sums the samples or their squares, in 32 bits where they cannot overflow. */
IMF_FN void sum_segment(double *out, imf_src src, disc window, row_segment segment, bool squared)
{
    const double white = imf_white(src.type);
    if ((squared ? white * white : white) * window.count <= INT32_MAX) {
        int32_t totals[FOLD_SEGMENT];
        if (squared)
            squares_u8(totals, src, window, segment);
        else if (src.type == IMF_U8)
            sum_u8(totals, src, window, segment);
        else
            sum_u16(totals, src, window, segment);
        for (int i = 0; i < segment.count; i++)
            out[i] = totals[i];
        return;
    }
    int64_t totals[FOLD_SEGMENT];
    if (!squared)
        wide_sum_u16(totals, src, window, segment);
    else if (src.type == IMF_U8)
        wide_squares_u8(totals, src, window, segment);
    else
        wide_squares_u16(totals, src, window, segment);
    /* AVX2 converts only 32-bit integers. */
    for (int i = 0; i < segment.count; i++)
        out[i] = (int32_t)((uint64_t)totals[i] >> 31) * 0x1p31 + (int32_t)(totals[i] & INT32_MAX);
}

#endif
