/* A filter's parameters and table columns, as constant data. Parsing, range checks, help and the
 * reference pages all come from it, and the filter receives a struct that is already valid. */
#ifndef IMGFILTER_PARAMS_H
#define IMGFILTER_PARAMS_H

#include "types.h"

/* The kinds of parameter, and the field each needs. */
enum {
    IMF_PARAM_INT = 1,    /* int32_t */
    IMF_PARAM_FLOAT = 2,  /* float or double */
    IMF_PARAM_BOOL = 3,   /* bool or int32_t */
    IMF_PARAM_CHOICE = 4, /* int32_t: the index in `choices` */
    IMF_PARAM_TEXT = 5,   /* const char * */
    IMF_PARAM_IMAGE = 6,  /* const imf_image *: a file or @NAME; its pixels come from imf_fetch */
    IMF_PARAM_TABLE = 7,  /* const imf_table *: a CSV file */
};

enum {
    IMF_REQUIRED = 1 << 0,
    /* Has no default. Left out, a float is NaN, an integer or choice is `initial` (which may lie
     * outside its range), and a pointer is NULL. Image and table parameters need not say so. */
    IMF_OPTIONAL = 1 << 1,
    IMF_MAY_BE_INFINITE = 1 << 2,
    /* Without this, an image parameter has the size of the filter's input, and one slice or as many
     * as the input. The host repeats an image that lacks the input's channels, depth or frames. */
    IMF_ANY_SIZE = 1 << 3,
    /* An image parameter that takes labels or a mask. A file with a palette gives its indices, and
     * one whose integers do not fit floats is refused. Since ABI 2. */
    IMF_LABELS = 1 << 4,
};

typedef struct imf_param {
    const char *name; /* permanent once published; `_` is shown as `-` */
    int32_t kind;
    uint32_t offset, size; /* of the field in the filter's parameter struct */
    uint32_t flags;
    double min, max; /* both included; both 0 means any finite number */
    double initial;
    const char *initial_text; /* the default of a text parameter */
    const char *choices;      /* "clamp|mirror|wrap" */
    const char *unit;
    const char *help;
} imf_param;

/* Each begins an imf_param: { IMF_FLOAT(my_params, sigma), .min = 0, .max = 100, .initial = 2 } */
#define IMF_INT(params, field)    IMF_FIELD_(IMF_PARAM_INT, params, field)
#define IMF_FLOAT(params, field)  IMF_FIELD_(IMF_PARAM_FLOAT, params, field)
#define IMF_BOOL(params, field)   IMF_FIELD_(IMF_PARAM_BOOL, params, field)
#define IMF_CHOICE(params, field) IMF_FIELD_(IMF_PARAM_CHOICE, params, field)
#define IMF_TEXT(params, field)   IMF_FIELD_(IMF_PARAM_TEXT, params, field)
#define IMF_IMAGE(params, field)  IMF_FIELD_(IMF_PARAM_IMAGE, params, field)
#define IMF_TABLE(params, field)  IMF_FIELD_(IMF_PARAM_TABLE, params, field)

#define IMF_FIELD_(field_kind, params, field)                                                      \
    .name = #field, .kind = (field_kind), .offset = offsetof(params, field),                       \
    .size = sizeof(__typeof__(((params *)0)->field))

/* A column of the table a filter makes. The host puts File, Slice and N before the first. */
typedef struct imf_column {
    const char *name;
    const char *help;
} imf_column;

/* The text if there is one, else the number. An empty cell has the text "". */
typedef struct imf_cell {
    double number;
    const char *text;
} imf_cell;

/* A CSV file as the host read it, whatever a spreadsheet did to its separators and quotes. Every
 * cell has its text, trimmed, and a number that is NaN unless the text is one. */
typedef struct imf_table {
    uint32_t struct_size;
    int32_t column_count;
    int64_t row_count; /* without the header and empty rows */
    const char *path;
    const char *const *column_names;
    const imf_cell *cells; /* row by row */
} imf_table;

#endif
