/* The inside of a context. */
#ifndef API_CONTEXT_H
#define API_CONTEXT_H

#include "api/entry.h"
#include "api/workspace.h"
#include "plugin/registry.h"

struct imgfilter_context {
    atomic_int references; /* the caller's, and those of chains and arrays */
    imgfilter_context_options options;
    logger logger;
    registry plugins;
    pthread_mutex_t parsing; /* a chain may add a plugin to the registry */

    workspace *workspaces;    /* one for each GPU that has been named */
    bool has_fixed_workspace; /* the command's, which serves every run */
    unsigned generation;      /* of the process that the workspaces and the mutex belong to */
};

imgfilter_context *context_ref(imgfilter_context *c);

/* entry_begin, for a function that uses the context. */
error *context_enter(imgfilter_context *c, entry *e, error *err);

workspace *context_workspace(imgfilter_context *c, int gpu, error *err);

/* How many forks lie behind this process. A child must leave alone the devices and the memory of
 * an earlier generation, since threads that it lacks may hold their locks. */
unsigned process_generation(void);

#endif
