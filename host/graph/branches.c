#include "graph/branches.h"

#include "base/number_text.h"
#include "base/text.h"
#include "graph/path_template.h"
#include "graph/selection.h"
#include "plugin/params.h"

#include <math.h>
#include <string.h>

static const char INPUT_NAME[] = "input";

/* The step before `end` that keeps this name; or `end`. */
static int find_keep(const chain *c, const char *name, int end)
{
    int at = 0;
    while (at < end && !(c->steps[at].kind == STEP_KEEP &&
                         name_equals(chain_step_argument(&c->steps[at]), name)))
        at++;
    return at;
}

static bool parse_channel(const char *text, int32_t *channel)
{
    double value;
    if (!number_parse(text, &value) || !(value >= 1 && value <= INT32_MAX) || value != floor(value))
        return false;
    *channel = (int32_t)value;
    return true;
}

static bool link_image(chain *c, registry *r, int step, const char *text, image_ref *ref,
                       error *err)
{
    *ref = (image_ref){.path = text};
    const size_t length = text[0] == '@' ? param_name_length(text + 1) : 0;
    const char *after = text + 1 + length;
    if (length == 0 || (*after && *after != ':'))
        return true;
    ref->name = arena_copy(&c->memory, text + 1, length);
    if (!ref->name)
        return fail_memory(err);

    ref->step = name_equals(ref->name, INPUT_NAME) ? CHAIN_INPUT : find_keep(c, ref->name, step);
    if (ref->step != step)
        ref->path = NULL;
    if (!*after)
        return true;
    if (!parse_channel(after + 1, &ref->channel) && !ref->path)
        return fail(err, IMF_ERR_USAGE, "%s: a channel is a number from 1, as in @%s:2", text,
                    ref->name);
    c->channel_filter = registry_find(r, "channel", err);
    return c->channel_filter != NULL;
}

static bool link_params(chain *c, registry *r, int index, error *err)
{
    chain_step *step = &c->steps[index];
    const imf_filter *f = &step->filter->abi;
    for (uint32_t i = 0; i < f->param_count; i++)
        if (f->params[i].kind == IMF_PARAM_IMAGE && step->given[i] &&
            !link_image(c, r, index, step->given[i], &step->images[i], err))
            return false;
    return true;
}

static bool check_keep(const chain *c, int index, error *err)
{
    const char *name = chain_step_argument(&c->steps[index]);
    if (name[0] == '@')
        return fail(err, IMF_ERR_USAGE, "write as=%s; the @ is for using the name", name + 1);
    if (!param_check_name(name, "kept image", err))
        return false;
    if (name_equals(name, INPUT_NAME) || find_keep(c, name, index) != index)
        return fail(err, IMF_ERR_USAGE, "@%s already names an image; choose another name", name);
    return true;
}

static bool check_use(const chain *c, int index, error *err)
{
    int before = index - 1;
    while (before >= 0 && c->steps[before].kind == STEP_SELECT)
        before--;
    if (before < 0 || c->steps[before].kind != STEP_FILTER)
        return true;
    return fail(err, IMF_ERR_USAGE,
                "it would throw away what %s makes; put 'keep as=NAME' or 'save to=FILE' before it",
                c->steps[before].filter->abi.name);
}

static bool link_select(chain *c, registry *r, int index, error *err)
{
    chain_step *step = &c->steps[index];
    const char *text = chain_step_argument(step);
    if (!*text)
        return fail(err, IMF_ERR_USAGE, "roi= needs a selection, or none");
    if (selection_is_none(text) && ((const host_step_params *)step->params)->invert)
        return fail(err, IMF_ERR_USAGE, "roi=none cannot be inverted");
    if (selection_is_none(text))
        return true;
    if (!selection_check_text(text, err))
        return false;
    if (!selection_is_file(text))
        return true;
    return link_image(c, r, index, text, &step->images[0], err);
}

static bool link_save(chain *c, int index, error *err)
{
    chain_step *step = &c->steps[index];
    const char *path = chain_step_argument(step);
    if (!path_template_check(path, err))
        return false;
    const file_format format = path_template_format(path);
    if (format == FORMAT_NONE && !path_template_keeps_extension(path))
        return fail(err, IMF_ERR_USAGE,
                    "to=%s: cannot tell the format to write; end the name in .png, .jpg, .tif or "
                    ".csv",
                    path);
    if (format != FORMAT_CSV)
        return true;

    for (int at = 0; at < index; at++)
        if (c->steps[at].column_count)
            step->saved_table = at;
    if (step->saved_table < 0)
        return fail(err, IMF_ERR_USAGE,
                    "to=%s: no step before it makes a table; add one that does, such as 'measure'",
                    path);
    return true;
}

static bool link_step(chain *c, registry *r, int index, error *err)
{
    switch (c->steps[index].kind) {
    case STEP_KEEP:
        return check_keep(c, index, err);
    case STEP_USE:
        return check_use(c, index, err) && link_params(c, r, index, err);
    case STEP_SELECT:
        return link_select(c, r, index, err);
    case STEP_SAVE:
        return link_save(c, index, err);
    default:
        return link_params(c, r, index, err);
    }
}

bool branches_link(chain *c, registry *r, error *err)
{
    for (int i = 0; i < c->step_count; i++)
        if (!link_step(c, r, i, err))
            return chain_fail_at(c, i, err);
    return true;
}
