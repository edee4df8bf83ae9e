#include "plugin/params.h"

#include "base/number_text.h"
#include "base/text.h"
#include "base/wording.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

size_t param_name_length(const char *word)
{
    if (!isalpha((unsigned char)word[0]))
        return 0;
    size_t length = 1;
    while (isalnum((unsigned char)word[length]) || word[length] == '-' || word[length] == '_')
        length++;
    return length;
}

bool param_check_name(const char *name, const char *of_what, error *err)
{
    if (*name && param_name_length(name) == strlen(name))
        return true;
    return fail(err, IMF_ERR_USAGE,
                "'%s' cannot name a %s: a name is a letter, then letters, digits, - and _", name,
                of_what);
}

const char *param_kind_name(const imf_param *param)
{
    static const char *const names[] = {
        [IMF_PARAM_INT] = "int",       [IMF_PARAM_FLOAT] = "float", [IMF_PARAM_BOOL] = "bool",
        [IMF_PARAM_CHOICE] = "choice", [IMF_PARAM_TEXT] = "text",   [IMF_PARAM_IMAGE] = "image",
        [IMF_PARAM_TABLE] = "table"};
    return (uint32_t)param->kind < COUNT_OF(names) ? names[param->kind] : NULL;
}

bool param_has_default(const imf_param *param)
{
    return !(param->flags & (IMF_REQUIRED | IMF_OPTIONAL)) &&
           (!param_is_pointer(param) || (param->kind == IMF_PARAM_TEXT && param->initial_text));
}

bool param_has_range(const imf_param *param)
{
    return param->min != 0 || param->max != 0;
}

static param_text choice_at(const imf_param *param, int index)
{
    param_text choice = {""};
    const char *at = index >= 0 ? param->choices : NULL;
    for (; at && index > 0; index--)
        at = strchr(at, '|') ? strchr(at, '|') + 1 : NULL;
    if (at)
        snprintf(choice.text, sizeof choice.text, "%.*s", (int)strcspn(at, "|"), at);
    return choice;
}

double param_field_limit(const imf_param *param)
{
    if (param->kind != IMF_PARAM_FLOAT)
        return INT32_MAX;
    return param->size == sizeof(float) ? FLT_MAX : DBL_MAX;
}

static bool is_allowed(const imf_param *param, double value)
{
    if (isnan(value) || (param_has_range(param) && (value < param->min || value > param->max)))
        return false;
    switch (param->kind) {
    case IMF_PARAM_INT:
        return value == floor(value) && value >= INT32_MIN && value <= INT32_MAX;
    case IMF_PARAM_CHOICE:
        return fabs(value) < INT32_MAX && choice_at(param, (int)value).text[0];
    default:
        return isinf(value) ? (param->flags & IMF_MAY_BE_INFINITE) != 0
                            : fabs(value) <= param_field_limit(param);
    }
}

static bool field_fits_kind(const imf_param *param)
{
    if (param_is_pointer(param))
        return param->size == sizeof(void *);
    return param->size == 4 || (param->kind == IMF_PARAM_FLOAT && param->size == sizeof(double)) ||
           (param->kind == IMF_PARAM_BOOL && param->size == sizeof(bool));
}

bool param_check_declaration(const imf_filter *f, const imf_param *param, error *err)
{
    if (!param_kind_name(param))
        return fail(err, IMF_ERR_FILTER, "its kind is unknown");
    if (!field_fits_kind(param) || (uint64_t)param->offset + param->size > f->params_size)
        return fail(err, IMF_ERR_FILTER, "its field cannot hold a value of kind %s",
                    param_kind_name(param));
    if (param->kind == IMF_PARAM_CHOICE && !param->choices)
        return fail(err, IMF_ERR_FILTER, "it has no choices");
    if (!param_is_pointer(param) && param_has_default(param) && !is_allowed(param, param->initial))
        return fail(err, IMF_ERR_FILTER, "its initial value must be %s",
                    param_describe(param).text);
    for (const imf_param *earlier = f->params; earlier < param; earlier++)
        if (name_equals(earlier->name, param->name))
            return fail(err, IMF_ERR_FILTER, "it is declared twice");
    return true;
}

const imf_param *param_find(const imf_filter *f, const char *name, error *err)
{
    suggestion nearest = {.typed = name};
    char all[1024] = "; it has ";
    for (uint32_t i = 0; i < f->param_count; i++) {
        if (name_equals(f->params[i].name, name))
            return &f->params[i];
        suggestion_offer(&nearest, f->params[i].name);
        text_append(all, sizeof all, "%s%s=", i ? ", " : "", f->params[i].name);
    }
    const char *option = option_wording()->spelling_of ? option_wording()->spelling_of(name) : NULL;
    error_set(err, IMF_ERR_USAGE, "there is no parameter '%s'%s%s%s", name,
              suggestion_hint(&nearest, f->param_count ? all : "; it takes none"),
              option ? "; the option is written " : "", option ? option : "");
    return NULL;
}

void params_set_defaults(const imf_filter *f, void *params)
{
    for (uint32_t i = 0; i < f->param_count; i++) {
        const imf_param *param = &f->params[i];
        const bool has_default = param_has_default(param);
        if (param_is_pointer(param))
            param_set_pointer(param, params, has_default ? param->initial_text : NULL);
        else
            param_set_number(param, params,
                             has_default || param->kind != IMF_PARAM_FLOAT ? param->initial : NAN);
    }
}

static bool parse_bool(const char *text, double *value)
{
    static const char *const words[] = {"false", "true", "no", "yes", "0", "1"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        *value = (double)(i % 2);
        if (name_equals(text, words[i]))
            return true;
    }
    return false;
}

static bool parse_choice(const imf_param *param, const char *text, double *value, error *err)
{
    suggestion nearest = {.typed = text};
    param_text choice, nearest_choice;
    for (int index = 0; *(choice = choice_at(param, index)).text; index++) {
        *value = index;
        if (name_equals(choice.text, text))
            return true;
        suggestion_offer(&nearest, choice.text);
        if (nearest.best == choice.text) {
            nearest_choice = choice;
            nearest.best = nearest_choice.text;
        }
    }
    return fail(err, IMF_ERR_USAGE, "%s=%s: it must be %s%s", param->name, text,
                param_describe(param).text, suggestion_hint(&nearest, ""));
}

/* What the description of a parameter's values does not tell about a wrong one. */
static const char *hint_for(const imf_param *param, const char *text)
{
    double value;
    if (number_parse(text, &value))
        return isfinite(value) && fabs(value) > param_field_limit(param) ? "; that is too large"
                                                                         : "";
    if (strchr(text, '+'))
        return "; a + between steps needs a space on each side";
    if (param->kind == IMF_PARAM_FLOAT && strchr(text, ','))
        return "; write a decimal point, not a comma";
    if (param->kind != IMF_PARAM_INT && strstr(text, ".."))
        return "; a range is for whole numbers, so sweep a list such as 1,1.5,3";
    const size_t digits = strspn(text, "0123456789.");
    if (digits > 0 && text[digits] && !strchr(",-eExX", text[digits]))
        return "; give the number alone, converted to the unit that 'help' names";
    return "";
}

bool param_parse(const imf_param *param, const char *text, double *value, error *err)
{
    if (param->kind == IMF_PARAM_CHOICE)
        return parse_choice(param, text, value, err);
    const bool is_valid = param->kind == IMF_PARAM_BOOL
                              ? parse_bool(text, value)
                              : number_parse(text, value) && is_allowed(param, *value);
    if (is_valid)
        return true;
    return fail(err, IMF_ERR_USAGE, "%s=%s: it must be %s%s", param->name, text,
                param_describe(param).text, hint_for(param, text));
}

typedef union number_field {
    bool flag;
    int32_t whole;
    float single;
    double real;
} number_field;

double param_number(const imf_param *param, const void *params)
{
    number_field f;
    memcpy(&f, (const char *)params + param->offset, param->size);
    if (param->kind == IMF_PARAM_FLOAT)
        return param->size == sizeof(float) ? f.single : f.real;
    return param->size == sizeof(bool) ? f.flag : f.whole;
}

void param_set_number(const imf_param *param, void *params, double value)
{
    number_field f;
    if (param->kind == IMF_PARAM_FLOAT)
        f = param->size == sizeof(float) ? (number_field){.single = (float)value}
                                         : (number_field){.real = value};
    else
        f = param->size == sizeof(bool) ? (number_field){.flag = value != 0}
                                        : (number_field){.whole = (int32_t)value};
    memcpy((char *)params + param->offset, &f, param->size);
}

void param_set_pointer(const imf_param *param, void *params, const void *value)
{
    memcpy((char *)params + param->offset, &value, sizeof value);
}

param_text param_format(const imf_param *param, double value)
{
    if (param->kind == IMF_PARAM_CHOICE)
        return choice_at(param, (int)value);

    const bool is_single = param->kind == IMF_PARAM_FLOAT && param->size == sizeof(float);
    const number_text number = is_single ? number_format_float((float)value) : number_format(value);
    const char *text = number.text;
    if (param->kind == IMF_PARAM_BOOL)
        text = value != 0 ? "true" : "false";
    else if (isinf(value))
        text = value > 0 ? "inf" : "-inf";

    param_text out;
    snprintf(out.text, sizeof out.text, "%s", text);
    return out;
}

void param_put_json(const imf_param *param, double value, const char *key, json *j)
{
    const param_text shown = param_format(param, value);
    if (param->kind == IMF_PARAM_CHOICE)
        json_string(j, key, shown.text);
    else if (param->kind == IMF_PARAM_BOOL)
        json_bool(j, key, value != 0);
    else /* through the text, so that a float's 0.1 stays 0.1 */
        json_number(j, key, strtod(shown.text, NULL));
}

static param_text describe_choices(const imf_param *param)
{
    param_text out = {""};
    for (int i = 0; choice_at(param, i).text[0]; i++) {
        const char *separator = i == 0 ? "" : choice_at(param, i + 1).text[0] ? ", " : " or ";
        text_append(out.text, sizeof out.text, "%s%s", separator, choice_at(param, i).text);
    }
    return out;
}

static param_text describe_number(const imf_param *param)
{
    const bool has_min = param_has_range(param) && param->min > -FLT_MAX;
    const bool has_max =
        param_has_range(param) && param->max < fmin(param_field_limit(param), FLT_MAX);
    param_text out = {""};
    text_append(out.text, sizeof out.text, "a %snumber",
                param->kind == IMF_PARAM_INT ? "whole " : "");
    if (has_min)
        text_append(out.text, sizeof out.text, " from %s", param_format(param, param->min).text);
    if (has_max)
        text_append(out.text, sizeof out.text, " %sto %s", has_min ? "" : "up ",
                    param_format(param, param->max).text);
    if (param->flags & IMF_MAY_BE_INFINITE)
        text_append(out.text, sizeof out.text, ", or inf");
    return out;
}

param_text param_describe(const imf_param *param)
{
    switch (param->kind) {
    case IMF_PARAM_BOOL:
        return (param_text){"true or false"};
    case IMF_PARAM_CHOICE:
        return describe_choices(param);
    case IMF_PARAM_TEXT:
        return (param_text){"text"};
    case IMF_PARAM_IMAGE:
        return (param_text){"an image file, @input, or a kept @NAME"};
    case IMF_PARAM_TABLE:
        return (param_text){"a CSV file"};
    default:
        return describe_number(param);
    }
}
