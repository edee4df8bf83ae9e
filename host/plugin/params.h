/* Reads, writes and describes the fields of a filter's parameter struct. */
#ifndef PLUGIN_PARAMS_H
#define PLUGIN_PARAMS_H

#include "base/error.h"
#include "base/json.h"

/* How much of the start of `word` is a name: a letter, then letters, digits, - and _. */
size_t param_name_length(const char *word);

/* Whether all of it is. `of_what` is "filter" or "parameter", for the message. */
bool param_check_name(const char *name, const char *of_what, error *err);

/* Whether a plugin's declaration makes sense. */
bool param_check_declaration(const imf_filter *f, const imf_param *param, error *err);

/* An unknown name gets a suggestion. */
const imf_param *param_find(const imf_filter *f, const char *name, error *err);

static inline bool param_is_pointer(const imf_param *param)
{
    return param->kind >= IMF_PARAM_TEXT;
}

/* Whether it has a value when it is left out. */
bool param_has_default(const imf_param *param);
bool param_has_range(const imf_param *param);

/* The greatest finite number that its field holds. */
double param_field_limit(const imf_param *param);

void params_set_defaults(const imf_filter *f, void *params);

/* Parses and checks a value of a parameter that is not a pointer. */
bool param_parse(const imf_param *param, const char *text, double *value, error *err);

double param_number(const imf_param *param, const void *params);
void param_set_number(const imf_param *param, void *params, double value);
void param_set_pointer(const imf_param *param, void *params, const void *value);

typedef struct param_text {
    char text[512];
} param_text;

/* A value as a user would type it; empty for a choice that does not exist. */
param_text param_format(const imf_param *param, double value);

void param_put_json(const imf_param *param, double value, const char *key, json *j);

/* What may be given: "a number from 0 to 1", "true or false", "rgb or lab". */
param_text param_describe(const imf_param *param);

/* "int", "float", "bool", "choice", "text", "image" or "table" */
const char *param_kind_name(const imf_param *param);

#endif
