#include "api/context.h"

#include "api/command.h"
#include "base/installation.h"
#include "base/numbers.h"
#include "base/parallel.h"

#include <stdlib.h>

/* Guards every context's list of workspaces and generation. */
static pthread_mutex_t contexts_lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned generation;

static void lock_contexts(void)
{
    pthread_mutex_lock(&contexts_lock);
}

static void unlock_contexts(void)
{
    pthread_mutex_unlock(&contexts_lock);
}

static void begin_generation(void)
{
    generation++;
    unlock_contexts();
}

__attribute__((constructor)) static void follow_forks(void)
{
    pthread_atfork(lock_contexts, unlock_contexts, begin_generation);
}

unsigned process_generation(void)
{
    return generation;
}

error *context_enter(imgfilter_context *c, entry *e, error *err)
{
    lock_contexts();
    if (c->generation != generation) {
        c->generation = generation;
        c->workspaces = NULL;
        pthread_mutex_init(&c->parsing, NULL);
    }
    unlock_contexts();
    return entry_begin(e, c->options.log ? &c->logger : NULL, err);
}

const char *imgfilter_version(void)
{
    return IMGFILTER_VERSION;
}

void imgfilter_set_threads(int32_t count)
{
    parallel_set_threads((int)smaller(larger(count, 0), PARALLEL_MAX_THREADS));
}

static void pass_line(void *context, log_level level, const char *line)
{
    const imgfilter_context_options *o = context;
    o->log(o->log_context, level == LOG_VERBOSE ? IMGFILTER_LOG_VERBOSE : IMGFILTER_LOG_NOTICE,
           line);
}

static bool open_plugins(imgfilter_context *c, bool loads_all, error *err)
{
    const imgfilter_context_options *o = &c->options;
    const path_text found = installation_prefix();
    plugin_search search = {.folders = o->plugin_folders,
                            .prefix = o->prefix ? o->prefix : found.text};
    if (o->flags & IMGFILTER_USE_ENVIRONMENT) {
        search.path = getenv("IMGFILTER_PLUGIN_PATH");
        search.home = getenv("HOME");
        search.compiler = getenv("CC");
    }
    entry e;
    context_enter(c, &e, err);
    const bool ok = registry_open(&c->plugins, &search, err) &&
                    (!loads_all || registry_load_all(&c->plugins, err));
    entry_end(&e);
    return ok;
}

static imgfilter_context *open_context(const imgfilter_context_options *options, bool loads_all,
                                       error *err)
{
    imgfilter_context *c = malloc(sizeof *c);
    if (!c) {
        (void)fail_memory(err);
        return NULL;
    }
    const bool is_verbose = (options->flags & IMGFILTER_VERBOSE) != 0;
    *c = (imgfilter_context){
        .references = 1,
        .options = *options,
        .logger = {is_verbose ? LOG_VERBOSE : LOG_NOTICE, pass_line, &c->options},
        .parsing = PTHREAD_MUTEX_INITIALIZER,
        .generation = generation};
    if (open_plugins(c, loads_all, err))
        return c;
    imgfilter_context_free(c);
    return NULL;
}

imgfilter_context *imgfilter_context_new(const imgfilter_context_options *options, error *err)
{
    enum { KNOWN_FLAGS = IMGFILTER_USE_ENVIRONMENT | IMGFILTER_VERBOSE };
    entry e;
    err = entry_begin(&e, NULL, err);
    imgfilter_context_options own;
    imgfilter_context *c = NULL;
    if (entry_copy_struct(&own, sizeof own, options, "imgfilter_context_options", err) &&
        entry_check_flags(own.flags, KNOWN_FLAGS, err))
        c = open_context(&own, true, err);
    entry_end(&e);
    return c;
}

imgfilter_context *context_ref(imgfilter_context *c)
{
    c->references++;
    return c;
}

static void close_workspaces(imgfilter_context *c)
{
    while (c->workspaces) {
        workspace *closed = c->workspaces;
        c->workspaces = closed->next;
        workspace_close(closed);
    }
}

void imgfilter_context_free(imgfilter_context *context)
{
    if (!context || --context->references > 0)
        return;
    entry e;
    context->options.log = NULL; /* its owner may be gone */
    context_enter(context, &e, NULL);
    close_workspaces(context);
    registry_close(&context->plugins);
    entry_end(&e);
    pthread_mutex_destroy(&context->parsing);
    free(context);
}

workspace *context_workspace(imgfilter_context *c, int gpu, error *err)
{
    lock_contexts();
    workspace *w = c->workspaces;
    while (w && !c->has_fixed_workspace && w->devices.options.gpu.index != gpu)
        w = w->next;
    if (!w) {
        const device_options options = {
            .gpu = {.index = gpu, .memory_limit = c->options.gpu_memory_limit},
            .images = IMAGES_UNKNOWN};
        w = workspace_open(&options, err);
        if (w) {
            w->next = c->workspaces;
            c->workspaces = w;
        }
    }
    unlock_contexts();
    return w;
}

void imgfilter_context_trim(imgfilter_context *context)
{
    entry e;
    context_enter(context, &e, NULL);
    lock_contexts();
    workspace *newest = context->workspaces;
    unlock_contexts();
    for (workspace *w = newest; w; w = w->next)
        workspace_trim(w, false);
    entry_end(&e);
}

const imf_filter *imgfilter_context_filter(const imgfilter_context *context, int32_t index)
{
    const registry *r = &context->plugins;
    for (const plugin *p = r->plugins; p; p = p->next)
        for (const filter *f = p->filters; f < p->filters + p->filter_count; f++)
            if (registry_lookup(r, f->abi.name) == f && index-- == 0)
                return &f->abi;
    return NULL;
}

const imf_param *imgfilter_filter_param(const imf_filter *f, int32_t index)
{
    return (uint32_t)index < f->param_count ? &f->params[index] : NULL;
}

const imf_column *imgfilter_filter_column(const imf_filter *f, int32_t index)
{
    return (uint32_t)index < f->column_count ? &f->columns[index] : NULL;
}

imgfilter_context *command_context_new(const imgfilter_context_options *options, registry **plugins,
                                       error *err)
{
    imgfilter_context *c = open_context(options, false, err);
    *plugins = c ? &c->plugins : NULL;
    return c;
}

devices *command_set_devices(imgfilter_context *context, const device_options *options, error *err)
{
    entry e;
    context_enter(context, &e, err);
    close_workspaces(context);
    context->workspaces = workspace_open(options, err);
    context->has_fixed_workspace = true;
    entry_end(&e);
    return context->workspaces ? &context->workspaces->devices : NULL;
}
