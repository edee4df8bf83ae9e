#include "check/cases.h"

#include "base/text.h"
#include "plugin/params.h"

#include <math.h>
#include <string.h>

/* This size is no multiple of any likely block or tile, and larger than most. Images of many slices
 * are smaller, to save time. */
static const test_image USUAL_IMAGE = {.width = 131, .height = 109};
static const test_image SMALL_IMAGE = {.width = 37, .height = 21};

enum { MORE_ROWS_THAN_A_GRID = 65600 };

/* Rows of the first size have no padding that could hide a write past their end. */
static const int32_t awkward_sizes[][2] = {{64, 32}, {1, 1},    {1, 37}, {41, 1},
                                           {3, 2},   {1027, 5}, {7, 263}};

typedef struct builder {
    const imf_filter *filter;
    arena *memory;
    check_case *first, **end;
    bool out_of_memory;
} builder;

/* A value for each of the filter's parameters, or NULL to leave it out. */
typedef const char **values;

static void *checked(builder *b, void *allocation)
{
    b->out_of_memory |= !allocation;
    return allocation;
}

enum { ALL_GIVEN = -2, ONLY_REQUIRED = -1 };

/* `which` is one of those two, or the index of the one value to keep beside the required. */
static const char **words_for(builder *b, values given, int64_t which)
{
    const imf_filter *f = b->filter;
    const char **words = checked(b, arena_alloc(b->memory, f->param_count + 1, sizeof *words));
    for (uint32_t i = 0, count = 0; words && i < f->param_count; i++)
        if (given[i] && (which == ALL_GIVEN || which == i || (f->params[i].flags & IMF_REQUIRED)))
            words[count++] =
                checked(b, arena_printf(b->memory, "%s=%s", f->params[i].name, given[i]));
    return words;
}

static void add_case(builder *b, check_case made)
{
    *b->end = checked(b, arena_copy(b->memory, &made, sizeof made));
    if (*b->end)
        b->end = &(*b->end)->next;
}

static void add_each_type(builder *b, check_case c)
{
    for (c.image.type = IMF_GRAY8; c.image.type <= IMF_MASK; c.image.type *= 2)
        if ((b->filter->accepts & c.image.type) && test_image_exists(&c.image))
            add_case(b, c);
}

static void add_each_feature(builder *b, const char **params)
{
    for (image_feature feature = 0; feature < FEATURE_COUNT; feature++) {
        const bool has_many_slices = feature == FEATURE_MOVIE || feature == FEATURE_HYPERSTACK;
        check_case c = {.params = params, .image = has_many_slices ? SMALL_IMAGE : USUAL_IMAGE};
        c.image.feature = feature;
        add_each_type(b, c);
    }
}

static void add_each_size(builder *b, values example)
{
    check_case c = {.params = words_for(b, example, ALL_GIVEN),
                    .fewer_params = words_for(b, example, ONLY_REQUIRED)};
    for (size_t i = 0; i < COUNT_OF(awkward_sizes); i++) {
        c.image = (test_image){.width = awkward_sizes[i][0], .height = awkward_sizes[i][1]};
        add_each_type(b, c);
    }
    const uint32_t first_type = b->filter->accepts & -b->filter->accepts;
    c.image = (test_image){.type = first_type, .width = 1, .height = MORE_ROWS_THAN_A_GRID};
    add_case(b, c);
}

/* Adds the example with one parameter changed. */
static void add_with_value(builder *b, values example, uint32_t index, const char *value)
{
    const char *usual = example[index];
    if (usual && name_equals(usual, value))
        return;
    example[index] = value;
    add_each_type(b, (check_case){.params = words_for(b, example, ALL_GIVEN),
                                  .fewer_params = words_for(b, example, index),
                                  .image = USUAL_IMAGE});
    example[index] = usual;
}

static void add_number(builder *b, values example, uint32_t index, double value)
{
    add_with_value(b, example, index, param_format(&b->filter->params[index], value).text);
}

static void add_ends(builder *b, values example, uint32_t index)
{
    const imf_param *param = &b->filter->params[index];
    const double most = param_field_limit(param);
    const double least = param->kind == IMF_PARAM_INT ? INT32_MIN : -most;
    const double min = param_has_range(param) ? param->min : -INFINITY;
    const double max = param_has_range(param) ? param->max : INFINITY;
    add_number(b, example, index, fmax(min, least));
    add_number(b, example, index, fmin(max, most));
    if (min < 0 && max > 0)
        add_number(b, example, index, 0);
    if (isinf(min) && (param->flags & IMF_MAY_BE_INFINITE))
        add_number(b, example, index, min);
    if (isinf(max) && (param->flags & IMF_MAY_BE_INFINITE))
        add_number(b, example, index, max);
}

static void add_each_value(builder *b, values example, uint32_t index, verdict *v)
{
    const imf_param *param = &b->filter->params[index];
    switch (param->kind) {
    case IMF_PARAM_INT:
    case IMF_PARAM_FLOAT:
        add_ends(b, example, index);
        break;
    case IMF_PARAM_BOOL:
        add_number(b, example, index, false);
        add_number(b, example, index, true);
        break;
    case IMF_PARAM_CHOICE:
        for (int choice = 0; *param_format(param, choice).text; choice++)
            add_number(b, example, index, choice);
        break;
    case IMF_PARAM_IMAGE:
        add_with_value(b, example, index, "@input");
        break;
    default:
        if (!example[index] && !param_has_default(param))
            verdict_add_untried(v, param->name, "the filter's example gives no value for it");
    }
}

/* The image under test stands in for any other that the filter takes. */
static void read_example(builder *b, values example, verdict *v)
{
    const imf_filter *f = b->filter;
    char *rest = checked(b, arena_strdup(b->memory, f->example ? f->example : ""));
    for (char *word; rest && (word = strtok_r(rest, " ", &rest));) {
        const char *name = strsep(&word, "=");
        error err;
        const imf_param *param = word ? param_find(f, name, &err) : NULL;
        if (param)
            example[param - f->params] = param->kind == IMF_PARAM_IMAGE ? "@input" : word;
        else if (word)
            verdict_find(v, FAULT_ERROR, NULL, "its example is wrong: %s", err.message);
    }
    for (uint32_t i = 0; i < f->param_count; i++)
        if ((f->params[i].flags & IMF_REQUIRED) && !example[i])
            verdict_find(v, FAULT_ERROR, NULL, "its example lacks %s=, which is required",
                         f->params[i].name);
}

static bool has_optional(const imf_filter *f, values given)
{
    for (uint32_t i = 0; i < f->param_count; i++)
        if (given[i] && !(f->params[i].flags & IMF_REQUIRED))
            return true;
    return false;
}

check_case *cases_for(verdict *v, arena *memory)
{
    const imf_filter *f = &v->filter->abi;
    builder b = {.filter = f, .memory = memory, .end = &b.first};
    values given = arena_alloc(memory, f->param_count, sizeof *given);
    if (!given)
        return NULL;

    read_example(&b, given, v);
    add_each_feature(&b, words_for(&b, given, ALL_GIVEN));
    add_each_size(&b, given);
    if (has_optional(f, given))
        add_each_feature(&b, words_for(&b, given, ONLY_REQUIRED));
    for (uint32_t i = 0; i < f->param_count; i++)
        add_each_value(&b, given, i, v);
    return b.out_of_memory ? NULL : b.first;
}
