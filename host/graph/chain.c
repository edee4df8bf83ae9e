#include "graph/chain.h"

#include "base/text.h"
#include "plugin/params.h"

#include <unistd.h>

void chain_free(chain *c)
{
    arena_free(&c->memory);
}

bool chain_require_table(const chain *c, error *err)
{
    if (c->table_step >= 0)
        return true;
    return fail(err, IMF_ERR_USAGE, "no step makes a table; add one that does, such as 'measure'");
}

void *chain_step_params(const chain *c, int step, int32_t sweep_index, arena *memory)
{
    const chain_step *s = &c->steps[step];
    void *params = arena_copy(memory, s->params, s->filter->abi.params_size);
    if (params && c->sweep.param && c->sweep.step == step)
        param_set_number(c->sweep.param, params, c->sweep.values[sweep_index]);
    return params;
}

bool chain_fail_at(const chain *c, int step, error *err)
{
    const chain_step *s = &c->steps[step];
    error_add_context(err, "%s", s->filter->abi.name);
    if (s->line)
        error_add_context(err, "%s: line %d", c->file, s->line);
    return false;
}

static bool names_image(const chain *c, const char *name)
{
    for (const chain_step *s = c->steps; s < c->steps + c->step_count; s++)
        if (s->kind == STEP_KEEP && name_equals(chain_step_argument(s), name))
            return true;
    return name_equals(name, "input");
}

bool chain_check_kept(const chain *c, const image_ref *ref, error *err)
{
    if (!ref->path)
        return true;
    const bool is_number = *ref->path && !ref->path[strspn(ref->path, "0123456789")];
    const bool is_suspect = ref->name || is_number || names_image(c, ref->path);
    if (!is_suspect || access(ref->path, F_OK) == 0)
        return true;
    if (is_number)
        return fail(err, IMF_ERR_READ,
                    "%s: there is no such file; for a channel of the input, write @input:%s",
                    ref->path, ref->path);
    if (!ref->name)
        return fail(err, IMF_ERR_READ,
                    "%s: there is no such file; for the chain's image of that name, write @%s",
                    ref->path, ref->path);
    if (names_image(c, ref->name))
        return fail(err, IMF_ERR_READ, "%s is not made until later; put this step after its keep",
                    ref->path);
    error_set(err, IMF_ERR_READ,
              "%s: no step before this one keeps that name, and there is no such file; the chain's "
              "names are @input",
              ref->path);
    for (const chain_step *s = c->steps; s < c->steps + c->step_count; s++)
        if (s->kind == STEP_KEEP)
            text_append(err->message, sizeof err->message, ", @%s", chain_step_argument(s));
    return false;
}

named_file chain_named_file(const chain *c, int n)
{
    for (const chain_step *s = c->steps; s < c->steps + c->step_count; s++) {
        const imf_filter *f = &s->filter->abi;
        for (uint32_t i = 0; i < f->param_count; i++) {
            const bool is_table = f->params[i].kind == IMF_PARAM_TABLE;
            const char *path = is_table ? s->given[i] : s->images[i].path;
            if (path && n-- == 0)
                return (named_file){path, !is_table};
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
