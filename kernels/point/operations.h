/* The `op` of math and of calculate, in the order of their choices. */
#ifndef KERNELS_POINT_OPERATIONS_H
#define KERNELS_POINT_OPERATIONS_H

#define MATH_CHOICES                                                                               \
    "add|subtract|multiply|divide|min|max|set|and|or|xor|log|exp|square|sqrt|abs|reciprocal"
enum {
    MATH_ADD,
    MATH_SUBTRACT, /* kernels get this as MATH_ADD */
    MATH_MULTIPLY,
    MATH_DIVIDE, /* and this as MATH_MULTIPLY */
    MATH_MIN,
    MATH_MAX,
    MATH_SET,
    MATH_AND,
    MATH_OR,
    MATH_XOR,
    MATH_LOG, /* from here on they take no value */
    MATH_EXP,
    MATH_SQUARE,
    MATH_SQRT,
    MATH_ABS,
    MATH_RECIPROCAL,
};

#define CALCULATE_CHOICES "add|subtract|multiply|divide|and|or|xor|min|max|average|difference"
enum {
    CALCULATE_ADD,
    CALCULATE_SUBTRACT,
    CALCULATE_MULTIPLY,
    CALCULATE_DIVIDE,
    CALCULATE_AND,
    CALCULATE_OR,
    CALCULATE_XOR,
    CALCULATE_MIN,
    CALCULATE_MAX,
    CALCULATE_AVERAGE,
    CALCULATE_DIFFERENCE,
};

/* One case of a switch on `op`, which calls MAP_TO with the remaining arguments. So each case has a
 * loop of its own, with `operation` a constant. The loop is not an argument itself, because GCC 11
 * misplaces a pragma that is. */
#define MAP_CASE(constant, ...)                                                                    \
    case constant: {                                                                               \
        const int operation = constant;                                                            \
        MAP_TO(__VA_ARGS__);                                                                       \
        break;                                                                                     \
    }

#endif
