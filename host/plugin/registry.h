/* The plugins on the search path. Fill it on one thread; any may then read it. */
#ifndef PLUGIN_REGISTRY_H
#define PLUGIN_REGISTRY_H

#include "base/text.h"
#include "plugin/compile.h"
#include "plugin/plugin_file.h"

typedef struct rejected_file {
    struct rejected_file *next;
    const char *path, *reason;
} rejected_file;

typedef struct registry {
    plugin *plugins;         /* in the order of the search */
    plugin *named_plugins;   /* loaded by their path, and not found by a filter's name */
    rejected_file *rejected; /* each has been logged */
    const char **folders;
    int folder_count;
    toolchain tools; /* for plugins named by their source */
    arena memory;
} registry;

/* Where plugins are looked for, in this order. All but the prefix may be NULL. */
typedef struct plugin_search {
    const char *const *folders; /* which must exist; ends with NULL */
    const char *path;           /* folders with colons between them */
    const char *home;           /* the user's */
    const char *prefix;         /* of the installation; empty if that is unknown */
    const char *compiler;
} plugin_search;

/* Loads all but the plugins that the installed folder's index lists; registry_find loads those as
 * they are named. Close the registry even after a failure. */
bool registry_open(registry *r, const plugin_search *search, error *err);
bool registry_load_all(registry *r, error *err);
void registry_close(registry *r);

bool registry_has_filter(const registry *r, const char *name);

/* The loaded filter that a name means, which is the first on the path; or NULL. */
const filter *registry_lookup(const registry *r, const char *name);

/* Whether a word is the path of a plugin, perhaps with ":NAME", rather than a filter's name. The
 * path is of a shared object, a source file, or a folder of sources, which needs a slash. */
bool registry_is_path(const char *word);

/* The filter that a word of either kind means. Source is compiled if it has changed. An unknown
 * name gets a suggestion. */
const filter *registry_find(registry *r, const char *word, error *err);

/* The same, except that a plugin's path without ":NAME" means all of its filters. Returns the
 * first of `*count`. */
const filter *registry_find_all(registry *r, const char *word, int *count, error *err);

/* The loaded filters that a word which is no filter's name most likely means; see keywords.h. */
typedef struct word_meanings {
    int count;
    const filter *first;
    char steps[512]; /* "'gaussian' or 'threshold method=otsu'" */
} word_meanings;

word_meanings registry_meanings(const registry *r, const char *word);

void registry_offer_names(const registry *r, suggestion *s);

#endif
