#include "runner/chain.h"

#include "base/text.h"
#include "codec/csv_reader.h"
#include "device/cpu/cpu.h"
#include "plugin/job.h"
#include "plugin/params.h"

#include <string.h>

bool chain_names_input(const char *value)
{
    return name_equals(value, "@input");
}

static bool add_step(chain *c, registry *r, const char *word, error *err)
{
    if (c->step_count == CHAIN_MAX_STEPS)
        return fail(err, IMF_ERR_USAGE, "a chain has at most %d steps", CHAIN_MAX_STEPS);
    chain_step *step = &c->steps[c->step_count];
    step->filter = registry_find(r, word, err);
    if (!step->filter)
        return false;

    const imf_filter *f = &step->filter->abi;
    step->params = arena_alloc(&c->memory, 1, f->params_size);
    step->given = arena_alloc(&c->memory, f->param_count, sizeof(char *));
    if (!step->params || !step->given)
        return fail_memory(err);
    params_set_defaults(f, step->params);
    if (f->column_count)
        c->table_step = c->step_count;
    c->step_count++;
    return true;
}

static bool set_sweep(chain *c, const imf_param *param, const char *text, const char *dots,
                      error *err)
{
    if (c->sweep.param)
        return fail(err, IMF_ERR_USAGE, "%s=%s: only one parameter can be swept, and %s already is",
                    param->name, text, c->sweep.param->name);
    const char *first_text = arena_copy(&c->memory, text, (size_t)(dots - text));
    if (!first_text)
        return fail_memory(err);
    double first, last;
    if (!param_parse(param, first_text, &first, err) || !param_parse(param, dots + 2, &last, err))
        return false;
    if (first > last || last - first >= SWEEP_MAX_VALUES)
        return fail(err, IMF_ERR_USAGE, "%s=%s: a sweep goes upward, through at most %d values",
                    param->name, text, SWEEP_MAX_VALUES);
    c->sweep = (sweep){param, c->step_count - 1, (int32_t)first, (int32_t)last};
    return true;
}

static bool set_pointer(chain *c, const imf_param *param, void *params, const char *text,
                        error *err)
{
    /* Until the chain meets a file, an image parameter only has to be other than NULL. */
    static const imf_image unopened = {.struct_size = sizeof(imf_image)};
    if (param->kind != IMF_PARAM_TEXT && !*text)
        return fail(err, IMF_ERR_USAGE, "%s= needs %s", param->name, param_describe(param).text);

    const void *value = text;
    if (param->kind == IMF_PARAM_IMAGE)
        value = &unopened;
    else if (param->kind == IMF_PARAM_TABLE)
        value = csv_read(text, &c->memory, err);
    param_set_pointer(param, params, value);
    return value != NULL;
}

static bool add_param(chain *c, const char *word, size_t name_length, error *err)
{
    chain_step *step = &c->steps[c->step_count - 1];
    const imf_filter *f = &step->filter->abi;
    const char *name = arena_copy(&c->memory, word, name_length), *text = word + name_length + 1;
    if (!name)
        return fail_memory(err);
    const imf_param *param = param_find(f, name, err);
    if (!param)
        return false;
    if (step->given[param - f->params])
        return fail(err, IMF_ERR_USAGE, "%s is given twice", param->name);
    step->given[param - f->params] = text;

    if (param_is_pointer(param))
        return set_pointer(c, param, step->params, text, err);
    const char *dots = strstr(text, "..");
    if (dots && param->kind == IMF_PARAM_INT)
        return set_sweep(c, param, text, dots, err);
    double value;
    if (!param_parse(param, text, &value, err))
        return false;
    param_set_number(param, step->params, value);
    return true;
}

static bool read_words(chain *c, registry *r, const char *const *words, int count, error *err)
{
    bool expects_filter = true;
    for (int i = 0; i < count; i++) {
        const char *word = words[i];
        const size_t name_length = param_name_length(word);
        const bool is_plus = strcmp(word, "+") == 0;
        const bool is_param = name_length > 0 && word[name_length] == '=';
        if (expects_filter && (is_plus || is_param))
            return fail(err, IMF_ERR_USAGE, "a filter's name must come before '%s'", word);

        if (expects_filter && !add_step(c, r, word, err))
            return false;
        if (is_param && !add_param(c, word, name_length, err))
            return fail_within(err, "%s", c->steps[c->step_count - 1].filter->abi.name);
        if (!expects_filter && !is_plus && !is_param)
            c->files[c->file_count++] = word;
        expects_filter = is_plus;
    }
    return !expects_filter ||
           fail(err, IMF_ERR_USAGE, "%s",
                count ? "a filter must follow '+'" : "name a filter; 'imgfilter list' shows them");
}

void *chain_step_params(const chain *c, int step, int32_t swept_value, arena *memory)
{
    const chain_step *s = &c->steps[step];
    void *params = arena_copy(memory, s->params, s->filter->abi.params_size);
    if (params && c->sweep.param && c->sweep.step == step)
        param_set_number(c->sweep.param, params, swept_value);
    return params;
}

static bool validate_step(chain *c, int index, pool *host_memory, error *err)
{
    const chain_step *step = &c->steps[index];
    const imf_filter *f = &step->filter->abi;
    for (uint32_t i = 0; i < f->param_count; i++)
        if ((f->params[i].flags & IMF_REQUIRED) && !step->given[i])
            return fail(err, IMF_ERR_USAGE, "it needs %s=, which is %s%s%s", f->params[i].name,
                        param_describe(&f->params[i]).text, f->example ? "; for example, " : "",
                        f->example ? f->example : "");

    const int32_t last = c->sweep.step == index ? c->sweep.last : c->sweep.first;
    for (int64_t value = c->sweep.first; value <= last; value++) {
        const void *params = chain_step_params(c, index, (int32_t)value, &c->memory);
        if (!params)
            return fail_memory(err);
        job j;
        job_init(&j, f, params, host_memory);
        job_call_validate(&j);
        if (!job_finish(&j, err))
            return false;
    }
    return true;
}

static bool validate(chain *c, error *err)
{
    device *cpu = cpu_device_open();
    if (!cpu)
        return fail_memory(err);
    bool valid = true;
    for (int i = 0; valid && i < c->step_count; i++)
        valid = validate_step(c, i, &cpu->memory, err) ||
                fail_within(err, "%s", c->steps[i].filter->abi.name);
    cpu->ops->close(cpu);
    return valid;
}

bool chain_parse(chain *c, registry *r, const char *const *words, int count, int files_from,
                 error *err)
{
    *c = (chain){.table_step = -1};
    c->steps = arena_alloc(&c->memory, CHAIN_MAX_STEPS, sizeof(chain_step));
    c->files = arena_alloc(&c->memory, (size_t)count, sizeof(char *));
    if (!c->steps || !c->files)
        return fail_memory(err);
    if (!read_words(c, r, words, files_from, err))
        return false;
    for (int i = files_from; i < count; i++)
        c->files[c->file_count++] = words[i];
    return validate(c, err);
}

void chain_free(chain *c)
{
    arena_free(&c->memory);
}

bool chain_require_table(const chain *c, error *err)
{
    return c->table_step >= 0 ||
           fail(err, IMF_ERR_USAGE, "no step makes a table; add one that does, such as 'measure'");
}

named_file chain_named_file(const chain *c, int n)
{
    for (const chain_step *step = c->steps; step < c->steps + c->step_count; step++) {
        const imf_filter *f = &step->filter->abi;
        for (uint32_t i = 0; i < f->param_count; i++) {
            const named_file file = {step->given[i], f->params[i].kind == IMF_PARAM_IMAGE};
            const bool is_file =
                file.path && (file.is_image ? !chain_names_input(file.path)
                                            : f->params[i].kind == IMF_PARAM_TABLE);
            if (is_file && n-- == 0)
                return file;
        }
    }
    return (named_file){0};
}

void chain_step_put_params(const chain *c, int step, json *j)
{
    const chain_step *s = &c->steps[step];
    const imf_filter *f = &s->filter->abi;
    json_begin_object(j, "params");
    for (uint32_t i = 0; i < f->param_count; i++) {
        const imf_param *param = &f->params[i];
        const bool is_swept = param == c->sweep.param && step == c->sweep.step;
        if (!s->given[i] && !param_has_default(param))
            continue;
        if (param_is_pointer(param) || is_swept)
            json_string(j, param->name, s->given[i] ? s->given[i] : param->initial_text);
        else
            param_put_json(param, param_number(param, s->params), param->name, j);
    }
    json_end_object(j);
}
