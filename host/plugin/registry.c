#include "plugin/registry.h"

#include "base/log.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool ends_with(const char *text, const char *end)
{
    const size_t length = strlen(text), end_length = strlen(end);
    return length >= end_length && strcmp(text + length - end_length, end) == 0;
}

static int is_plugin_entry(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && ends_with(entry->d_name, ".so");
}

static bool reject(registry *r, const char *path, const error *why, error *err)
{
    log_line(LOG_NOTICE, "%s", why->message);
    rejected_file **end = &r->rejected;
    while (*end)
        end = &(*end)->next;
    rejected_file file = {.path = path, .reason = arena_strdup(&r->memory, why->message)};
    *end = file.reason ? arena_copy(&r->memory, &file, sizeof file) : NULL;
    return *end || fail_memory(err);
}

static bool add_file(registry *r, const char *folder, const char *name, error *err)
{
    const char *path = arena_printf(&r->memory, "%s/%s", folder, name);
    if (!path)
        return fail_memory(err);

    error why;
    plugin **end = &r->plugins;
    while (*end)
        end = &(*end)->next;
    *end = plugin_load(path, &why);
    return *end || (why.status == IMF_ERR_MEMORY ? fail_memory(err) : reject(r, path, &why, err));
}

/* A folder that cannot be searched is an error only if it is `required`. */
static bool add_folder(registry *r, const char *folder, bool required, error *err)
{
    char real[PATH_MAX];
    if (!realpath(folder, real))
        return !required ||
               fail(err, IMF_ERR_USAGE, "--plugin-path %s: %s", folder, strerror(errno));
    for (int i = 0; i < r->folder_count; i++)
        if (strcmp(r->folders[i], real) == 0)
            return true;
    r->folders[r->folder_count] = arena_strdup(&r->memory, real);
    if (!r->folders[r->folder_count])
        return fail_memory(err);
    r->folder_count++;

    struct dirent **entries;
    const int count = scandir(real, &entries, is_plugin_entry, alphasort);
    if (count < 0 && errno == ENOMEM)
        return fail_memory(err);
    if (count < 0 && required)
        return fail(err, IMF_ERR_USAGE, "--plugin-path %s: %s", folder, strerror(errno));
    if (count < 0) {
        log_line(LOG_NOTICE, "%s: cannot search for plugins: %s", folder, strerror(errno));
        return true;
    }
    bool ok = true;
    for (int i = 0; i < count; i++) {
        ok = ok && add_file(r, real, entries[i]->d_name, err);
        free(entries[i]);
    }
    free(entries);
    return ok;
}

static bool add_standard_folders(registry *r, error *err)
{
    char folder[PATH_MAX + 64] = "";
    const char *home = getenv("HOME");
    if (home && *home) {
        snprintf(folder, sizeof folder, "%s/.local/lib/imgfilter/plugins", home);
        if (!add_folder(r, folder, false, err))
            return false;
    }

    char program_path[PATH_MAX] = "";
    if (readlink("/proc/self/exe", program_path, sizeof program_path - 1) < 0)
        return true;
    *strrchr(program_path, '/') = '\0';
    snprintf(folder, sizeof folder, "%s/../%s", program_path, PLUGIN_DIR);
    return add_folder(r, folder, false, err);
}

bool registry_open(registry *r, const char *const *first_folders, int count, error *err)
{
    *r = (registry){0};
    const char *variable = getenv("IMGFILTER_PLUGIN_PATH");
    char *list = arena_strdup(&r->memory, variable ? variable : "");
    r->folders =
        list ? arena_alloc(&r->memory, (size_t)count + strlen(list) + 2, sizeof(char *)) : NULL;
    if (!r->folders)
        return fail_memory(err);

    for (int i = 0; i < count; i++)
        if (!add_folder(r, first_folders[i], true, err))
            return false;
    /* strtok_r skips empty entries, which must not mean the current folder. */
    for (char *folder; (folder = strtok_r(list, ":", &list));)
        if (!add_folder(r, folder, false, err))
            return false;
    return add_standard_folders(r, err);
}

static void unload_all(plugin *p)
{
    while (p) {
        plugin *next = p->next;
        plugin_unload(p);
        p = next;
    }
}

void registry_close(registry *r)
{
    unload_all(r->plugins);
    unload_all(r->named_plugins);
    arena_free(&r->memory);
    *r = (registry){0};
}

static const filter *lookup_in(const plugin *p, const char *name)
{
    for (int i = 0; i < p->filter_count; i++)
        if (name_equals(p->filters[i].abi.name, name))
            return &p->filters[i];
    return NULL;
}

const filter *registry_lookup(const registry *r, const char *name)
{
    const filter *found = NULL;
    for (const plugin *p = r->plugins; p && !found; p = p->next)
        found = lookup_in(p, name);
    return found;
}

/* The NAME of "path.so:NAME", or NULL. */
static const char *chosen_name(const char *word)
{
    const char *colon = strrchr(word, ':');
    return colon && colon - word >= 3 && strncmp(colon - 3, ".so", 3) == 0 ? colon + 1 : NULL;
}

bool registry_is_path(const char *word)
{
    return ends_with(word, ".so") || chosen_name(word);
}

/* Once, however often and by whichever path it is named. */
static const plugin *load_named(registry *r, const char *path, error *err)
{
    plugin *p = plugin_load(path, err);
    if (!p)
        return NULL;
    for (const plugin *known = r->named_plugins; known; known = known->next) {
        if (known->library == p->library) {
            plugin_unload(p);
            return known;
        }
    }
    p->next = r->named_plugins;
    r->named_plugins = p;
    return p;
}

static const filter *find_by_path(registry *r, const char *word, error *err)
{
    const char *name = chosen_name(word);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s", (int)(name ? (size_t)(name - 1 - word) : strlen(word)),
             word);
    const plugin *p = load_named(r, path, err);
    if (!p)
        return NULL;

    if (!name && p->filter_count == 1)
        return p->filters;
    const filter *found = name ? lookup_in(p, name) : NULL;
    if (!found) {
        error_set(err, IMF_ERR_USAGE, "%s: %s; write %s:NAME with one of ", word,
                  name ? "the plugin has no such filter" : "the plugin has several filters", path);
        for (int i = 0; i < p->filter_count; i++)
            text_append(err->message, sizeof err->message, "%s%s", i ? ", " : "",
                        p->filters[i].abi.name);
    }
    return found;
}

void registry_offer_names(const registry *r, suggestion *s)
{
    for (const plugin *p = r->plugins; p; p = p->next)
        for (int i = 0; i < p->filter_count; i++)
            suggestion_offer(s, p->filters[i].abi.name);
}

static bool fail_unknown_filter(const registry *r, const char *word, error *err)
{
    suggestion nearest = {.typed = word};
    registry_offer_names(r, &nearest);
    const char *hint = suggestion_hint(&nearest, "; 'imgfilter list' shows those there are");
    if (strpbrk(word, "+ ="))
        hint = "; each filter, parameter and + is a word of its own, outside any quotes";
    else if (strpbrk(word, "./"))
        hint = "; a filter comes before the files, and a plugin's path ends in .so";
    return fail(err, IMF_ERR_USAGE, "there is no filter '%s'%s", word, hint);
}

const filter *registry_find(registry *r, const char *word, error *err)
{
    if (registry_is_path(word))
        return find_by_path(r, word, err);
    const filter *found = registry_lookup(r, word);
    if (!found)
        fail_unknown_filter(r, word, err);
    return found;
}

const filter *registry_find_all(registry *r, const char *word, int *count, error *err)
{
    *count = 1;
    if (!ends_with(word, ".so"))
        return registry_find(r, word, err);
    const plugin *p = load_named(r, word, err);
    *count = p ? p->filter_count : 0;
    return p ? p->filters : NULL;
}
