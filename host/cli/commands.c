#include "cli/commands.h"

#include "base/text.h"
#include "plugin/params.h"

#include <signal.h>
#include <stdlib.h>

const command command_table[] = {
    {"run", "CHAIN IN OUT", "Filter one file", FOR_RUN, command_run,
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

bool context_open_plugins(context *c, error *err)
{
    const options *o = &c->options;
    if (!registry_open(&c->plugins, o->plugin_folders, o->plugin_folder_count, err))
        return false;
    c->plugins.tools.compiler = getenv("CC");
    signal(SIGCHLD, SIG_DFL); /* if it was inherited as ignored, a compiler would leave no status */
    return true;
}

bool context_open_chain(context *c, error *err)
{
    const options *o = &c->options;
    return context_open_plugins(c, err) &&
           chain_parse(&c->chain, &c->plugins, o->words, o->word_count, o->files_from, err);
}

bool context_open_engine(context *c, error *err)
{
    if (!engine_open(&c->engine, &c->options.engine, err))
        return false;
    c->lane = lane_open(&c->engine);
    return true;
}

void context_close(context *c)
{
    lane_close(&c->lane);
    engine_close(&c->engine);
    chain_free(&c->chain);
    registry_close(&c->plugins);
    options_free(&c->options);
}

bool context_fail_usage(const context *c, const char *problem, error *err)
{
    const command *used = command_find(c->options.command);
    return fail(err, IMF_ERR_USAGE, "%s; usage: imgfilter %s %s", problem, used->name,
                used->arguments);
}

static bool names_parameter(const chain *c, const char *word)
{
    error unknown;
    for (int i = 0; i < c->step_count; i++)
        if (param_find(&c->steps[i].filter->abi, word, &unknown))
            return true;
    return false;
}

bool context_require_files(const context *c, int count, error *err)
{
    const chain *typed = &c->chain;
    if (typed->file_count == count)
        return true;
    if (typed->file_count < count)
        return context_fail_usage(c, typed->file_count ? "name an output" : "name an input", err);

    for (int i = 0; i < typed->file_count; i++) {
        const char *word = typed->files[i];
        if (names_parameter(typed, word))
            return fail(err, IMF_ERR_USAGE, "write the parameter as %s=VALUE, with no spaces",
                        word);
        if (registry_lookup(&c->plugins, word))
            return fail(err, IMF_ERR_USAGE, "put a lone + before '%s', which begins a step", word);
    }
    char problem[1024];
    snprintf(problem, sizeof problem, "'%.900s' is a file too many%s", typed->files[count],
             count > 1 ? " ('batch' filters many)" : "");
    return context_fail_usage(c, problem, err);
}
