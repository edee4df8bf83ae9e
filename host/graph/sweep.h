/* One parameter that takes several values in turn: k=2..8, or sigma=1,1.5,3. */
#ifndef GRAPH_SWEEP_H
#define GRAPH_SWEEP_H

#include "base/arena.h"

enum { SWEEP_MAX_VALUES = 10000 };

typedef struct sweep {
    const imf_param *param; /* NULL if nothing is swept */
    int step;
    const double *values;
    int32_t count; /* 1 if nothing is swept */
} sweep;

/* Whether a parameter's value, as typed, is meant as a sweep. */
bool sweep_is_meant(const imf_param *param, const char *text);

/* Fills in all but the step. */
bool sweep_parse(sweep *s, const imf_param *param, const char *text, arena *memory, error *err);

#endif
