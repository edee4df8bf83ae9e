#include "graph/parse.h"

#include "base/number_text.h"
#include "base/text.h"
#include "codec/csv_reader.h"
#include "codec/roi/roi.h"
#include "device/cpu/cpu.h"
#include "graph/branches.h"
#include "graph/path_template.h"
#include "plugin/job.h"
#include "plugin/params.h"

#include <string.h>

static bool add_step(chain *c, registry *r, const char *word, int line, error *err)
{
    if (c->step_count == CHAIN_MAX_STEPS)
        return fail(err, IMF_ERR_USAGE, "a chain has at most %d steps", CHAIN_MAX_STEPS);
    const filter *found = registry_find(r, word, err);
    if (!found)
        return false;

    const imf_filter *f = &found->abi;
    const chain_step step = {.filter = found,
                             .kind = step_kind_of(found),
                             .line = line,
                             .params = arena_alloc(&c->memory, 1, f->params_size),
                             .given = arena_alloc(&c->memory, f->param_count, sizeof(char *)),
                             .images = arena_alloc(&c->memory, f->param_count, sizeof(image_ref)),
                             .columns = f->columns,
                             .column_count = (int32_t)f->column_count,
                             .saved_table = -1};
    if (!step.params || !step.given || !step.images)
        return fail_memory(err);
    params_set_defaults(f, step.params);
    if (f->column_count)
        c->table_step = c->step_count;
    c->steps[c->step_count++] = step;
    return true;
}

static bool set_sweep(chain *c, const imf_param *param, const char *text, error *err)
{
    sweep parsed = {.step = c->step_count - 1};
    if (!sweep_parse(&parsed, param, text, &c->memory, err))
        return false;
    if (c->sweep.param)
        return fail(err, IMF_ERR_USAGE, "%s=%s: only one parameter can be swept, and %s already is",
                    param->name, text, c->sweep.param->name);
    c->sweep = parsed;
    return true;
}

static bool set_pointer(chain *c, const imf_param *param, void *params, const char *text,
                        error *err)
{
    /* Until the chain meets an input, these have only to be other than NULL. */
    static const imf_image unopened_image = {.struct_size = sizeof(imf_image)};
    static const imf_table unread_table = {.struct_size = sizeof(imf_table), .path = ""};
    if (param->kind == IMF_PARAM_TEXT) {
        param_set_pointer(param, params, text);
        return true;
    }
    if (!*text)
        return fail(err, IMF_ERR_USAGE, "%s= needs %s", param->name, param_describe(param).text);
    if (!path_template_check(text, err))
        return false;

    const void *value = &unopened_image;
    if (param->kind == IMF_PARAM_TABLE)
        value = path_is_template(text) ? &unread_table : csv_read(text, &c->memory, err);
    param_set_pointer(param, params, value);
    return value != NULL;
}

static bool add_param(chain *c, const char *word, error *err)
{
    chain_step *step = &c->steps[c->step_count - 1];
    const imf_filter *f = &step->filter->abi;
    const size_t name_length = param_name_length(word);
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
    if (sweep_is_meant(param, text))
        return set_sweep(c, param, text, err);
    double value;
    if (!param_parse(param, text, &value, err))
        return false;
    param_set_number(param, step->params, value);
    return true;
}

static bool is_param(const char *word)
{
    const size_t name_length = param_name_length(word);
    return name_length > 0 && word[name_length] == '=';
}

/* A text holds steps alone, so a word that would be a file on the command line is a mistake. */
static bool fail_stray_word(const chain_step *step, const char *word, error *err)
{
    double number;
    const char *cure = "put a + before a step, and write a parameter as name=value with no spaces";
    if (number_parse(word, &number))
        cure = "write a parameter as name=value";
    else if (word[0] == '-')
        cure = "options go on the command line";
    return fail(err, IMF_ERR_USAGE, "%s: '%s' is not a parameter; %s", step->filter->abi.name, word,
                cure);
}

static const imf_param *first_missing(const chain_step *step)
{
    const imf_filter *f = &step->filter->abi;
    for (uint32_t i = 0; i < f->param_count; i++)
        if ((f->params[i].flags & IMF_REQUIRED) && !step->given[i])
            return &f->params[i];
    return NULL;
}

/* Refuses a step like "keep nuclei", whose one word is no file but the value that it lacks. */
static bool check_is_no_value(const chain_step *step, const chain_words *w, int at, error *err)
{
    const imf_param *missing = first_missing(step);
    const bool follows_name = at == 1 || strcmp(w->words[at - 2], "+") == 0;
    const bool ends_step = at + 1 < w->count && strcmp(w->words[at + 1], "+") == 0;
    if (!missing || !follows_name || !ends_step)
        return true;
    return fail(err, IMF_ERR_USAGE, "%s: '%s' needs a parameter's name, as in %s=%s",
                step->filter->abi.name, w->words[at], missing->name, w->words[at]);
}

static bool read_word(chain *c, registry *r, const chain_words *w, int at, error *err)
{
    const char *word = w->words[at];
    const bool is_plus = strcmp(word, "+") == 0;
    if (at == 0 || strcmp(w->words[at - 1], "+") == 0) {
        if (is_plus || is_param(word))
            return fail(err, IMF_ERR_USAGE, "a filter's name must come before '%s'", word);
        return add_step(c, r, word, w->lines ? w->lines[at] : 0, err);
    }

    const chain_step *step = &c->steps[c->step_count - 1];
    if (is_plus && at + 1 == w->count)
        return fail(err, IMF_ERR_USAGE, "a filter must follow '+'");
    if (is_plus)
        return true;
    if (is_param(word)) {
        if (!add_param(c, word, err))
            return fail_within(err, "%s", step->filter->abi.name);
        return true;
    }
    if (!check_is_no_value(step, w, at, err))
        return false;
    if (w->has_no_files)
        return fail_stray_word(step, word, err);
    c->files[c->file_count++] = word;
    return true;
}

static bool read_words(chain *c, registry *r, const chain_words *w, error *err)
{
    if (w->count == 0 && w->file)
        return fail(err, IMF_ERR_USAGE, "%s: it holds no steps", w->file);
    if (w->count == 0)
        return fail(err, IMF_ERR_USAGE, "name a filter; 'imgfilter list' shows them");
    for (int at = 0; at < w->count; at++) {
        if (read_word(c, r, w, at, err))
            continue;
        if (w->file)
            error_add_context(err, "%s: line %d", w->file, w->lines[at]);
        return false;
    }
    return true;
}

static bool fail_missing(const imf_filter *f, const imf_param *param, error *err)
{
    error_set(err, IMF_ERR_USAGE, "it needs %s=, which is %s", param->name,
              param_describe(param).text);
    if (!f->example)
        return false;
    const bool needs_quotes = strpbrk(f->example, "()*;") && !strchr(f->example, ' ');
    const char *quote = needs_quotes ? "'" : "";
    text_append(err->message, sizeof err->message, "; for example, %s%s%s", quote, f->example,
                quote);
    return false;
}

static bool has_unread_table(const chain_step *step)
{
    const imf_filter *f = &step->filter->abi;
    for (uint32_t i = 0; i < f->param_count; i++)
        if (f->params[i].kind == IMF_PARAM_TABLE && step->given[i] &&
            path_is_template(step->given[i]))
            return true;
    return false;
}

/* One table holds every value of a sweep, so the first value settles its columns. */
static void take_columns(chain *c, chain_step *step, job *j, bool is_first)
{
    if (!job_ok(j) || !j->columns)
        return;
    if (is_first) {
        step->column_count = j->column_count;
        step->columns =
            arena_copy(&c->memory, j->columns, (size_t)j->column_count * sizeof(imf_column));
    }
    if (!step->columns)
        (void)fail_memory(&j->err);
    else if (j->column_count != step->column_count)
        error_set(&j->err, IMF_ERR_USAGE, "the sweep's values would give tables of other columns");
}

static int32_t count_columns(const chain_step *step, const void *params, bool has_roi_list,
                             pool *host_memory)
{
    job j;
    error ignored;
    job_init(&j, &step->filter->abi, params, host_memory);
    j.abi.has_roi_list = has_roi_list;
    job_call_validate(&j);
    const int32_t count = j.column_count;
    job_finish(&j, &ignored);
    return count;
}

/* Whether a step's selection is a RoiSet. Columns may not depend on the image, so the chain's
 * words alone decide. */
static bool follows_roi_list(const chain *c, int index, const char *first_selection)
{
    const chain_step *s = &c->steps[index];
    while (s > c->steps && s->kind != STEP_SELECT && s->kind != STEP_USE)
        s--;
    if (s->kind != STEP_SELECT)
        return first_selection && roi_path_is_set(first_selection);
    const host_step_params *select = s->params;
    return !select->invert && roi_path_is_set(select->roi);
}

static bool validate_step(chain *c, int index, const char *first_selection, pool *host_memory,
                          error *err)
{
    chain_step *step = &c->steps[index];
    const imf_param *missing = first_missing(step);
    if (missing)
        return fail_missing(&step->filter->abi, missing, err);
    if (has_unread_table(step))
        return true; /* the plan validates it, once the input has named the table */

    const int32_t count = c->sweep.step == index ? c->sweep.count : 1;
    for (int32_t i = 0; i < count; i++) {
        const void *params = chain_step_params(c, index, i, &c->memory);
        if (!params)
            return fail_memory(err);
        if (i == 0 && step->column_count && follows_roi_list(c, index, first_selection))
            step->lists_rois = count_columns(step, params, true, host_memory) !=
                               count_columns(step, params, false, host_memory);
        job j;
        job_init(&j, &step->filter->abi, params, host_memory);
        j.abi.has_roi_list = step->lists_rois;
        job_call_validate(&j);
        take_columns(c, step, &j, i == 0);
        if (!job_finish(&j, err))
            return false;
    }
    return true;
}

static bool validate(chain *c, const char *first_selection, error *err)
{
    pool memory;
    cpu_pool_init(&memory, 0);
    int step = 0;
    while (step < c->step_count && validate_step(c, step, first_selection, &memory, err))
        step++;
    pool_destroy(&memory);
    if (step < c->step_count)
        return chain_fail_at(c, step, err);
    return true;
}

bool chain_parse(chain *c, registry *r, const chain_words *words, error *err)
{
    *c = (chain){.table_step = -1, .sweep.count = 1, .file = words->file};
    c->steps = arena_alloc(&c->memory, CHAIN_MAX_STEPS, sizeof(chain_step));
    c->files = arena_alloc(&c->memory, (size_t)words->count, sizeof(char *));
    if (!c->steps || !c->files)
        return fail_memory(err);
    if (!read_words(c, r, words, err))
        return false;
    if (!validate(c, words->roi, err))
        return false;
    return branches_link(c, r, err);
}
