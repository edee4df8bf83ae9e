/* A formula as the kernel runs it: instructions that each combine an accumulator with one operand.
 * All arithmetic is in doubles. */
#ifndef KERNELS_FORMULA_PROGRAM_H
#define KERNELS_FORMULA_PROGRAM_H

#include <imgfilter/kernel.h>

/* The operations on u and v that cost a few instructions. Those of one operand take u. */
#define CHEAP_OPERATIONS(X)                                                                        \
    X(OP_ADD, u + v)                                                                               \
    X(OP_SUBTRACT, u - v)                                                                          \
    X(OP_MULTIPLY, (u) * (v))                                                                      \
    X(OP_DIVIDE, u / v)                                                                            \
    X(OP_LESS, truth(u < v))                                                                       \
    X(OP_AT_MOST, truth(u <= v))                                                                   \
    X(OP_GREATER, truth(u > v))                                                                    \
    X(OP_AT_LEAST, truth(u >= v))                                                                  \
    X(OP_EQUAL, truth(u == v))                                                                     \
    X(OP_UNEQUAL, truth(u != v))                                                                   \
    X(OP_AND, u != 0 ? truth(v != 0) : 0)                                                          \
    X(OP_OR, u != 0 ? 1 : truth(v != 0))                                                           \
    X(OP_THEN, u != 0 ? v : imf_double_from_bits(NOT_CHOSEN))                                      \
    X(OP_ELSE, imf_double_bits(u) == NOT_CHOSEN ? v : u)                                           \
    X(OP_MIN, v < u || v != v ? v : u)                                                             \
    X(OP_MAX, v > u || v != v ? v : u)                                                             \
    X(OP_NEGATE, -u)                                                                               \
    X(OP_NOT, truth(u == 0))                                                                       \
    X(OP_IS_NAN, truth(u != u))                                                                    \
    X(OP_ABS, fabs(u))                                                                             \
    X(OP_SQUARE, (u) * (u))                                                                        \
    X(OP_SQRT, sqrt(u))                                                                            \
    X(OP_FLOOR, floor(u))                                                                          \
    X(OP_CEIL, -floor(-u))                                                                         \
    X(OP_ROUND, round_half_up(u))

#define COSTLY_OPERATIONS(X)                                                                       \
    X(OP_REMAINDER, remainder_of(u, v))                                                            \
    X(OP_POWER, imf_pow(u, v))                                                                     \
    X(OP_EXP, imf_exp(u))                                                                          \
    X(OP_LOG, imf_log(u))                                                                          \
    X(OP_LOG_TO_BASE, log_to_base(u, v))                                                           \
    X(OP_SIN, imf_sin(u))                                                                          \
    X(OP_COS, imf_cos(u))                                                                          \
    X(OP_TAN, imf_sin(u) / imf_cos(u))                                                             \
    X(OP_ASIN, imf_atan2(u, other_leg(u)))                                                         \
    X(OP_ACOS, imf_atan2(other_leg(u), u))                                                         \
    X(OP_ATAN2, imf_atan2(u, v))

#define OPERATION_NAME(name, value) name,
#define OPERATION_CASE(name, value)                                                                \
    case name:                                                                                     \
        return (value);

enum {
    OP_LOAD, /* copies the operand to the accumulator */
    OP_SAVE, /* copies the accumulator to the instruction's slot */
    CHEAP_OPERATIONS(OPERATION_NAME) COSTLY_OPERATIONS(OPERATION_NAME)
};
enum { FIRST_COSTLY_OPERATION = OP_REMAINDER };

/* `c ? t : f` is (c THEN t) ELSE f, so that no operation has three operands. THEN gives this NaN
 * for a false c, and only ELSE sees it. No sample or result has its lowest bit and no other. */
#define NOT_CHOSEN 0x7ff8000000000001u

/* Where an instruction's operand comes from. */
enum { FROM_CONSTANT, FROM_IMAGE, FROM_X, FROM_Y, FROM_SLOT };

/* The images a to d, and the selection's mask. */
enum { NAMED_IMAGES = 4, SELECTION_IMAGE = NAMED_IMAGES, IMAGES };

typedef struct __attribute__((aligned(16))) instruction {
    double constant;
    uint16_t zero; /* the image's sample that stands for 0 */
    uint8_t type;  /* of the image's samples */
    uint8_t op, source;
    uint8_t index;      /* of the image or slot */
    uint8_t is_swapped; /* the operand is u, and the accumulator v */
} instruction;

/* An instruction is decoded once for a run of pixels: a GPU thread has 4 pixels of 2 rows, and a
 * CPU thread a stretch of one row. A slot holds a value for each pixel of a block's runs. */
enum { RUN_THREADS = 64, GPU_RUN_WIDTH = 4, GPU_RUN_HEIGHT = 2 };
enum { CPU_RUN_WIDTH = RUN_THREADS * GPU_RUN_WIDTH };
enum { SLOT_BYTES = CPU_RUN_WIDTH * GPU_RUN_HEIGHT * sizeof(double) };

IMF_FN double truth(bool holds)
{
    return holds ? 1 : 0;
}

IMF_FN double round_half_up(double u)
{
    const double below = floor(u);
    return u - below >= 0.5 ? below + 1 : below;
}

/* Gives what fmod does, which is slow. The quotient may have been rounded up to a whole number, but
 * either way the fused remainder is exact. */
IMF_FN double remainder_of(double u, double v)
{
    const double size = fabs(u), divisor = fabs(v), quotient = floor(size / divisor);
    if (!(quotient < 0x1p52 && divisor < IMF_INFINITY))
        return fmod(u, v);
    const double rest = fma(-quotient, divisor, size);
    return copysign(rest < 0 ? rest + divisor : rest, u);
}

/* Returns the other leg of a right triangle whose hypotenuse is 1. */
IMF_FN double other_leg(double leg)
{
    return sqrt((1 - leg) * (1 + leg));
}

/* The quotient alone would put log10(1000) just below 3. */
IMF_FN double log_to_base(double u, double base)
{
    const double quotient = imf_log(u) / imf_log(base), whole = round_half_up(quotient);
    return fabs(quotient - whole) <= fabs(whole) * 0x1p-51 ? whole : quotient;
}

#endif
