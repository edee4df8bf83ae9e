/* A parsed formula. */
#ifndef PLUGINS_FORMULA_TREE_H
#define PLUGINS_FORMULA_TREE_H

#include "formula/program.h"

typedef enum statistic {
    STATISTIC_MEAN,
    STATISTIC_MEDIAN,
    STATISTIC_MIN,
    STATISTIC_MAX,
    STATISTIC_STD,
    STATISTIC_COUNT,
} statistic;

/* Numbers that are the same for all of a plane's pixels, but are not known until it is at hand. */
enum { VARIABLE_Z, VARIABLE_T, VARIABLE_WIDTH, VARIABLE_HEIGHT, FIRST_STATISTIC };
enum { VARIABLES = FIRST_STATISTIC + NAMED_IMAGES * STATISTIC_COUNT };

static inline int statistic_variable(int image, statistic which)
{
    return FIRST_STATISTIC + image * STATISTIC_COUNT + (int)which;
}

typedef enum term_kind {
    TERM_NUMBER,
    TERM_VARIABLE,
    TERM_IMAGE,
    TERM_X,
    TERM_Y,
    TERM_OPERATION,
} term_kind;

enum { NO_TERM = -1 };

typedef struct term {
    term_kind kind;
    int index;       /* which variable, image or OP_ */
    int left, right; /* an operation's operands; `right` is NO_TERM if it has only one */
    double number;
} term;

typedef struct tree {
    term *terms; /* each after its operands, so the last is the whole formula */
    int count;
    uint32_t images;    /* a bit for each image that is named, in a statistic or not */
    uint32_t variables; /* likewise */
} tree;

/* Returns a bit for each statistic that the formula takes of an image. */
static inline uint32_t statistics_of(const tree *formula, int image)
{
    return formula->variables >> statistic_variable(image, 0) & ((1 << STATISTIC_COUNT) - 1);
}

#endif
