#include "cli/commands.h"

#include "base/number_text.h"
#include "base/text.h"
#include "files/output_names.h"
#include "graph/path_template.h"
#include "plugin/params.h"

#include <ctype.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const command command_table[] = {
    {"run", "CHAIN IN [OUT]", "Filter one file", FOR_RUN, command_run,
     "gaussian sigma=2 + threshold method=otsu in.tif mask.png"},
    {"batch", "CHAIN INPUT... -o DIR", "Filter files and folders", FOR_BATCH, command_batch,
     "median radius=2 plates/ -r -o clean/ --resume"},
    {"list", "[WORD...]", "List the filters by task, or those that match", FOR_LIST, command_list,
     "blur"},
    {"help", "[FILTER | COMMAND]", "Show parameters, units, defaults and an example", FOR_HELP,
     command_help, "kmeans"},
    {"info", "FILE...", "Show size, type, slices and calibration", FOR_INFO, command_info, NULL},
    {"doctor", "[FILTER...]", "Show the driver, the GPUs, and the module each plugin would use",
     FOR_DOCTOR, command_doctor, NULL},
    {"new", "NAME", "Start a plugin in the folder NAME", FOR_NEW, command_new, "sepia"},
    {"check", "FILTER...", "Test a filter, or all those of a plugin", FOR_CHECK, command_check,
     "./sepia"},
    {"bench", "CHAIN IN", "Time a chain with the image already on the device", FOR_BENCH,
     command_bench, "median radius=5 in.tif --device cuda"},
    {0},
};

const command *command_find(const char *name)
{
    for (const command *c = command_table; c->name; c++)
        if (name_equals(c->name, name))
            return c;
    return NULL;
}

static bool open_library(invocation *inv, error *err)
{
    const imgfilter_context_options settings = {.struct_size = sizeof settings,
                                                .flags = IMGFILTER_USE_ENVIRONMENT,
                                                .plugin_folders = inv->options.plugin_folders};
    inv->library = command_context_new(&settings, &inv->plugins, err);
    signal(SIGCHLD, SIG_DFL); /* if it was inherited as ignored, a compiler would leave no status */
    return inv->library != NULL;
}

bool invocation_open_plugins(invocation *inv, error *err)
{
    return open_library(inv, err) && registry_load_all(inv->plugins, err);
}

static bool check_kept_names(const chain *c, error *err)
{
    for (int step = 0; step < c->step_count; step++)
        for (uint32_t i = 0; i < c->steps[step].filter->abi.param_count; i++)
            if (!chain_check_kept(c, &c->steps[step].images[i], err))
                return chain_fail_at(c, step, err);
    return true;
}

/* Adds the words from `first` on to the chain's files, whatever they look like. */
static bool add_files(invocation *inv, int first, error *err)
{
    const options *o = &inv->options;
    const char **files = arena_alloc(&inv->chain->memory, (size_t)o->word_count, sizeof *files);
    if (!files)
        return fail_memory(err);
    for (int i = 0; i < inv->chain->file_count; i++)
        files[i] = inv->chain->files[i];
    for (int i = first; i < o->word_count; i++)
        files[inv->chain->file_count++] = o->words[i];
    inv->chain->files = files;
    return true;
}

static bool file_exists(const char *word)
{
    return access(word, F_OK) == 0;
}

static bool read_chain_file(invocation *inv, chain_words *words, error *err)
{
    options *o = &inv->options;
    for (int i = 0; i < o->files_from; i++)
        if (strcmp(o->words[i], "+") == 0 ||
            (registry_has_filter(inv->plugins, o->words[i]) && !file_exists(o->words[i])))
            return fail(err, IMF_ERR_USAGE,
                        "with --chain all the steps are in %s, so '%s' cannot be here",
                        o->chain_file, o->words[i]);
    return words_from_file(words, o->chain_file, &o->memory, err);
}

/* Refuses a filter's name or menu command that was typed as several words, such as Gaussian Blur.
 */
static bool check_is_one_word(const invocation *inv, int first, error *err)
{
    enum { LONGEST_NAME = 4 };
    const options *o = &inv->options;
    char name[256] = "";
    text_append(name, sizeof name, "%s", o->words[first]);
    for (int i = first + 1; i < o->files_from && i < first + LONGEST_NAME; i++) {
        const char *word = o->words[i];
        if (!isalnum((unsigned char)word[0]) || strchr(word, '=') || file_exists(word))
            break;
        text_append(name, sizeof name, " %s", word);
        if (!registry_load_all(inv->plugins, err))
            return false;
        const word_meanings meant = registry_meanings(inv->plugins, name);
        if (meant.count)
            return fail(err, IMF_ERR_USAGE, "there is no filter '%s'; did you mean %s?", name,
                        meant.steps);
    }
    return true;
}

/* Catches the mistakes in a step's first word for which the parser would name the wrong cause. */
static bool check_typed_steps(const invocation *inv, error *err)
{
    const options *o = &inv->options;
    for (int i = 0; i < o->files_from; i++) {
        if (i > 0 && strcmp(o->words[i - 1], "+") != 0)
            continue;
        const char *extension = strrchr(o->words[i], '.');
        if (extension && name_equals(extension, ".chain"))
            return fail(err, IMF_ERR_USAGE, "for the steps in a file, write --chain %s",
                        o->words[i]);
        if (!check_is_one_word(inv, i, err))
            return false;
    }
    return true;
}

bool invocation_open_chain(invocation *inv, error *err)
{
    const options *o = &inv->options;
    chain_words words = {.words = o->words, .count = o->files_from};
    if (!open_library(inv, err))
        return false;
    if (o->chain_file ? !read_chain_file(inv, &words, err) : !check_typed_steps(inv, err))
        return false;
    words.roi = o->image.roi;
    inv->parsed = command_parse(inv->library, &words, err);
    if (!inv->parsed)
        return false;
    inv->chain = command_steps(inv->parsed);
    if (!check_kept_names(inv->chain, err))
        return false;
    const char *const outputs[] = {o->table, o->report, o->output_folder};
    for (size_t i = 0; i < COUNT_OF(outputs); i++)
        if (!invocation_check_output_name(inv, outputs[i], err))
            return false;
    return add_files(inv, o->chain_file ? 0 : o->files_from, err);
}

bool invocation_open_devices(invocation *inv, error *err)
{
    inv->options.devices.gpu.passes_over_busy = !inv->options.names_one_gpu;
    inv->devices = command_set_devices(inv->library, &inv->options.devices, err);
    return inv->devices != NULL;
}

void invocation_close(invocation *inv)
{
    imgfilter_chain_free(inv->parsed);
    imgfilter_context_free(inv->library);
    options_free(&inv->options);
}

bool invocation_fail_usage(const invocation *inv, const char *problem, error *err)
{
    const command *used = command_find(inv->options.command);
    return fail(err, IMF_ERR_USAGE, "%s; usage: imgfilter %s %s", problem, used->name,
                used->arguments);
}

bool invocation_check_output_name(const invocation *inv, const char *path, error *err)
{
    if (!path)
        return true;
    /* A swept parameter may itself be called name or dir. */
    const char *filled =
        name_fill_variant(path, &inv->chain->sweep, (variant){0}, &inv->chain->memory);
    if (!filled)
        return fail_memory(err);
    if (!path_is_template(filled))
        return true;
    return fail(err, IMF_ERR_USAGE,
                "%s: only a save step makes an output's name from the input's, as in '+ save "
                "to={name}-mask.png'",
                path);
}

static bool names_parameter(const chain *c, const char *word)
{
    error unknown;
    for (int i = 0; i < c->step_count; i++)
        if (param_find(&c->steps[i].filter->abi, word, &unknown))
            return true;
    return false;
}

/* Refuses a word among the files that was meant as part of a step. */
static bool check_is_file(const invocation *inv, const char *word, error *err)
{
    double number;
    if (*word && !word[strspn(word, "*/%^<>?:&|")])
        return fail(err, IMF_ERR_USAGE,
                    "'%s' stands alone; a formula with spaces needs quotes, as in value='a %s b'",
                    word, word);
    if (names_parameter(inv->chain, word))
        return fail(err, IMF_ERR_USAGE, "write the parameter as %s=VALUE, with no spaces", word);
    if (registry_has_filter(inv->plugins, word))
        return fail(err, IMF_ERR_USAGE, "put a lone + before '%s', which begins a step", word);
    if (!number_parse(word, &number))
        return true;
    for (int i = inv->chain->step_count - 1; i >= 0; i--) {
        const chain_step *step = &inv->chain->steps[i];
        const imf_filter *f = &step->filter->abi;
        for (uint32_t p = 0; p < f->param_count; p++)
            if (!step->given[p] && f->params[p].kind <= IMF_PARAM_FLOAT)
                return fail(err, IMF_ERR_USAGE, "'%s' needs a parameter's name, as in '%s %s=%s'",
                            word, f->name, f->params[p].name, word);
    }
    return true;
}

/* A filter of the chain's that could take another image, or NULL. */
static const imf_filter *filter_with_unused_image(const chain *c)
{
    for (const chain_step *step = c->steps; step < c->steps + c->step_count; step++) {
        const imf_filter *f = &step->filter->abi;
        for (uint32_t i = 0; i < f->param_count; i++)
            if (f->params[i].kind == IMF_PARAM_IMAGE && !step->given[i])
                return f;
    }
    return NULL;
}

bool invocation_require_files(const invocation *inv, int fewest, int most, error *err)
{
    const chain *typed = inv->chain;
    if (typed->file_count < fewest)
        return invocation_fail_usage(inv, "name an input", err);
    if (typed->file_count <= most && file_exists(typed->files[0]))
        return true;
    const int suspects = typed->file_count > most ? typed->file_count : typed->file_count - 1;
    for (int i = 0; i < suspects; i++)
        if (!check_is_file(inv, typed->files[i], err))
            return false;
    if (typed->file_count <= most)
        return true;

    const imf_filter *taker = most > 1 ? filter_with_unused_image(typed) : NULL;
    if (taker)
        return fail(err, IMF_ERR_USAGE,
                    "'%s' is a file too many; 'batch' filters many, and a second image is a "
                    "parameter, which 'help %s' names",
                    typed->files[most], taker->name);
    char problem[1024];
    snprintf(problem, sizeof problem, "'%.900s' is a file too many%s", typed->files[most],
             most > 1 ? " ('batch' filters many)" : "");
    return invocation_fail_usage(inv, problem, err);
}
