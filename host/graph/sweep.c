#include "graph/sweep.h"

#include "plugin/params.h"

#include <string.h>

static bool is_range(const imf_param *param, const char *text)
{
    return param->kind == IMF_PARAM_INT && strstr(text, "..");
}

bool sweep_is_meant(const imf_param *param, const char *text)
{
    const bool is_number = param->kind == IMF_PARAM_INT || param->kind == IMF_PARAM_FLOAT;
    return is_range(param, text) || (is_number && strchr(text, ','));
}

static bool parse_range(sweep *s, const char *text, arena *memory, error *err)
{
    const char *dots = strstr(text, "..");
    const char *first_text = arena_copy(memory, text, (size_t)(dots - text));
    if (!first_text)
        return fail_memory(err);
    double first, last;
    if (!param_parse(s->param, first_text, &first, err) ||
        !param_parse(s->param, dots + 2, &last, err))
        return false;
    if (first > last || last - first >= SWEEP_MAX_VALUES)
        return fail(err, IMF_ERR_USAGE, "%s=%s: a sweep goes upward, through at most %d values",
                    s->param->name, text, SWEEP_MAX_VALUES);

    s->count = (int32_t)(last - first) + 1;
    double *values = arena_alloc(memory, (size_t)s->count, sizeof *values);
    if (!values)
        return fail_memory(err);
    for (int32_t i = 0; i < s->count; i++)
        values[i] = first + i;
    s->values = values;
    return true;
}

static bool parse_list(sweep *s, const char *text, arena *memory, error *err)
{
    size_t count = 1;
    for (const char *at = text; (at = strchr(at, ',')); at++)
        count++;
    if (count > SWEEP_MAX_VALUES)
        return fail(err, IMF_ERR_USAGE, "%s=: a sweep has at most %d values", s->param->name,
                    SWEEP_MAX_VALUES);
    double *values = arena_alloc(memory, count, sizeof *values);
    char *rest = arena_strdup(memory, text);
    if (!values || !rest)
        return fail_memory(err);

    for (size_t i = 0; i < count; i++) {
        const char *item = strsep(&rest, ",");
        if (i > 0 && item[0] == '0' && strspn(item, "0123456789") > 1)
            return fail(err, IMF_ERR_USAGE,
                        "%s=%s: a comma separates the values of a sweep; write a number with a "
                        "decimal point, and without separators",
                        s->param->name, text);
        if (!param_parse(s->param, item, &values[i], err))
            return false;
        for (size_t earlier = 0; earlier < i; earlier++)
            if (values[earlier] == values[i])
                return fail(err, IMF_ERR_USAGE,
                            "%s=: %s is in the list twice; a list is a sweep, with a run for each "
                            "value, so give one number for one run",
                            s->param->name, item);
    }
    s->values = values;
    s->count = (int32_t)count;
    return true;
}

/* Much of the world writes one and a half as 1,5. */
static bool may_be_decimal_comma(const imf_param *param, const char *text)
{
    return param->kind == IMF_PARAM_FLOAT && strchr(text, ',') == strrchr(text, ',') &&
           text[strspn(text, "+-0123456789,")] == '\0' && !strstr(text, ",-");
}

bool sweep_parse(sweep *s, const imf_param *param, const char *text, arena *memory, error *err)
{
    s->param = param;
    if (is_range(param, text))
        return parse_range(s, text, memory, err);
    if (may_be_decimal_comma(param, text)) {
        const char *comma = strchr(text, ',');
        const int whole = (int)(comma - text);
        return fail(err, IMF_ERR_USAGE,
                    "%s=%s could be one number or two; write a decimal point, not a comma, as in "
                    "%.*s.%s, or sweep both values with %.*s.0%s",
                    param->name, text, whole, text, comma + 1, whole, text, comma);
    }
    return parse_list(s, text, memory, err);
}
