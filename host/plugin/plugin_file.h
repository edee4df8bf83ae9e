/* One shared object, loaded and checked. */
#ifndef PLUGIN_PLUGIN_FILE_H
#define PLUGIN_PLUGIN_FILE_H

#include "base/arena.h"
#include "device/program.h"

typedef struct filter {
    /* The plugin's description in this host's layout, with names in their usual spelling, `accepts`
     * never 0, and no text NULL but the filter's optional ones and a parameter's `unit`. */
    imf_filter abi;
    const struct plugin *plugin;
} filter;

/* "gray8, gray16" */
typedef struct type_names {
    char text[64];
} type_names;

type_names filter_accepted_names(const filter *f);

typedef struct plugin {
    struct plugin *next;
    const char *path, *version;
    bool is_from_user;                  /* found on the search path, before the installed folder */
    bool is_built_in;                   /* the host's own steps, which have no file */
    const struct index_entry *unloaded; /* if so, it has only a path, and no filters yet */
    program program;
    filter *filters;
    int filter_count;
    void *library;
    arena memory;
} plugin;

/* The two differ in that only plugin_load names the file in its messages. */
plugin *plugin_open(const char *path, error *err);
plugin *plugin_load(const char *path, error *err);
void plugin_unload(plugin *p);

#endif
