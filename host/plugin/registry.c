#include "plugin/registry.h"

#include "base/log.h"
#include "base/number_text.h"
#include "base/paths.h"
#include "base/wording.h"
#include "plugin/host_steps.h"
#include "plugin/index.h"
#include "plugin/keywords.h"
#include "plugin/source_plugin.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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
    if (!*end)
        return fail_memory(err);
    return true;
}

static plugin **end_of_plugins(registry *r)
{
    plugin **end = &r->plugins;
    while (*end)
        end = &(*end)->next;
    return end;
}

/* Puts the plugin at `place` in the list, in front of what is there, unless it is rejected. */
static bool load_at(registry *r, plugin **place, const char *path, error *err)
{
    error why;
    plugin *p = plugin_load(path, &why);
    if (!p)
        return why.status == IMF_ERR_MEMORY ? fail_memory(err) : reject(r, path, &why, err);
    p->next = *place;
    *place = p;
    return true;
}

static bool add_file(registry *r, const char *folder, const char *name, const index_entry *listed,
                     error *err)
{
    const char *path = arena_printf(&r->memory, "%s/%s", folder, name);
    if (!path)
        return fail_memory(err);
    if (!listed)
        return load_at(r, end_of_plugins(r), path, err);
    plugin *p = malloc(sizeof *p);
    if (!p)
        return fail_memory(err);
    *p = (plugin){.path = path, .unloaded = listed};
    *end_of_plugins(r) = p;
    return true;
}

/* Loads the plugins that are listed with this filter; or with NULL, all. */
static bool load_listed(registry *r, const char *name, error *err)
{
    for (plugin **place = &r->plugins; *place;) {
        plugin *p = *place;
        if (!p->unloaded || (name && !index_entry_lists(p->unloaded, name))) {
            place = &p->next;
            continue;
        }
        if (!load_at(r, &p->next, p->path, err))
            return false;
        *place = p->next;
        plugin_unload(p);
    }
    return true;
}

bool registry_load_all(registry *r, error *err)
{
    return load_listed(r, NULL, err);
}

/* A folder that cannot be searched is an error only if it is `required`. */
static bool add_folder(registry *r, const char *folder, bool required, const index_entry *index,
                       error *err)
{
    char real[PATH_MAX];
    if (!realpath(folder, real)) {
        if (required)
            return fail(err, IMF_ERR_USAGE, "%s %s: %s", option_wording()->plugin_folder, folder,
                        strerror(errno));
        return true;
    }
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
        return fail(err, IMF_ERR_USAGE, "%s %s: %s", option_wording()->plugin_folder, folder,
                    strerror(errno));
    if (count < 0) {
        log_line(LOG_NOTICE, "%s: cannot search for plugins: %s", folder, strerror(errno));
        return true;
    }
    bool ok = true;
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        ok = ok && add_file(r, real, name, index_find(index, name), err);
        free(entries[i]);
    }
    free(entries);
    return ok;
}

/* strtok_r skips empty entries, which must not mean the current folder. */
static bool add_path(registry *r, char *path, error *err)
{
    for (char *folder; (folder = strtok_r(path, ":", &path));)
        if (!add_folder(r, folder, false, NULL, err))
            return false;
    return true;
}

static bool add_home_folder(registry *r, const char *home, error *err)
{
    if (!home || !*home)
        return true;
    char folder[PATH_MAX + 64];
    snprintf(folder, sizeof folder, "%s/.local/lib/imgfilter/plugins", home);
    return add_folder(r, folder, false, NULL, err);
}

static bool add_installed_folder(registry *r, const char *prefix, error *err)
{
    if (!*prefix)
        return true;
    char folder[PATH_MAX + 64];
    snprintf(folder, sizeof folder, "%s/" PLUGIN_DIR, prefix);
    const index_entry *index;
    return index_read(&index, folder, &r->memory, err) && add_folder(r, folder, false, index, err);
}

/* They come last, so that a plugin of the same name hides them. */
static bool add_host_steps(registry *r, error *err)
{
    plugin **end = end_of_plugins(r);
    *end = host_steps_open();
    if (!*end)
        return fail_memory(err);
    return true;
}

bool registry_open(registry *r, const plugin_search *search, error *err)
{
    *r = (registry){0};
    size_t count = 0;
    while (search->folders && search->folders[count])
        count++;
    char *path = arena_strdup(&r->memory, search->path ? search->path : "");
    r->folders = path ? arena_alloc(&r->memory, count + strlen(path) + 2, sizeof(char *)) : NULL;
    r->tools.prefix = arena_strdup(&r->memory, search->prefix);
    r->tools.compiler = arena_strdup(&r->memory, search->compiler ? search->compiler : "cc");
    if (!r->folders || !r->tools.prefix || !r->tools.compiler)
        return fail_memory(err);

    for (size_t i = 0; i < count; i++)
        if (!add_folder(r, search->folders[i], true, NULL, err))
            return false;
    if (!add_path(r, path, err) || !add_home_folder(r, search->home, err))
        return false;
    for (plugin *p = r->plugins; p; p = p->next)
        p->is_from_user = true;
    return add_installed_folder(r, search->prefix, err) && add_host_steps(r, err);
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

bool registry_has_filter(const registry *r, const char *name)
{
    for (const plugin *p = r->plugins; p; p = p->next)
        if (p->unloaded ? index_entry_lists(p->unloaded, name) : lookup_in(p, name) != NULL)
            return true;
    return false;
}

typedef enum path_kind { NOT_A_PLUGIN, SHARED_OBJECT, SOURCE } path_kind;

static path_kind kind_of(const char *path)
{
    if (ends_with(path, ".so"))
        return SHARED_OBJECT;
    struct stat status;
    const bool looks_like_path = strchr(path, '/') || strcmp(path, ".") == 0;
    const bool is_folder = looks_like_path && stat(path, &status) == 0 && S_ISDIR(status.st_mode);
    return is_folder || is_source_name(path) ? SOURCE : NOT_A_PLUGIN;
}

/* A word of the form PATH or PATH:NAME. */
typedef struct plugin_word {
    path_kind kind;
    path_text path;
    const char *name; /* or NULL */
} plugin_word;

static plugin_word split_word(const char *word)
{
    plugin_word split = {.kind = kind_of(word)};
    const char *colon = split.kind == NOT_A_PLUGIN ? strrchr(word, ':') : NULL;
    snprintf(split.path.text, sizeof split.path.text, "%.*s",
             (int)(colon ? (size_t)(colon - word) : strlen(word)), word);
    if (colon) {
        split.kind = kind_of(split.path.text);
        split.name = colon + 1;
    }
    return split;
}

bool registry_is_path(const char *word)
{
    return split_word(word).kind != NOT_A_PLUGIN;
}

/* A plugin is kept once, however often and by whichever path it is named. */
static const plugin *load_named(registry *r, const plugin_word *word, error *err)
{
    const char *path = word->path.text;
    plugin *p =
        word->kind == SOURCE ? source_plugin_load(path, &r->tools, err) : plugin_load(path, err);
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
    const plugin_word split = split_word(word);
    const char *name = split.name, *path = split.path.text;
    const plugin *p = load_named(r, &split, err);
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

word_meanings registry_meanings(const registry *r, const char *word)
{
    word_meanings found = {0};
    match_kind best = MATCH_CHOICE;
    for (const plugin *p = r->plugins; p; p = p->next) {
        for (const filter *f = p->filters; f < p->filters + p->filter_count; f++) {
            const filter_match match = filter_match_word(f, word);
            if (match.kind < best || registry_lookup(r, f->abi.name) != f)
                continue;
            if (match.kind > best || found.count == 0)
                found = (word_meanings){.first = f};
            best = match.kind;
            text_append(found.steps, sizeof found.steps, "%s'%s'", found.count ? " or " : "",
                        match.step);
            found.count++;
        }
    }
    return found;
}

/* Whether the word could follow a + in a formula: a one-letter name, or a number. */
static bool is_operand(const char *word)
{
    double number;
    return strlen(word) == 1 || number_parse(word, &number);
}

static bool fail_unknown_filter(const registry *r, const char *word, error *err)
{
    const word_meanings meant = registry_meanings(r, word);
    const bool is_folder = access(word, X_OK) == 0;
    if (meant.count && !is_folder)
        return fail(err, IMF_ERR_USAGE, "there is no filter '%s'; did you mean %s?", word,
                    meant.steps);

    suggestion nearest = {.typed = word};
    registry_offer_names(r, &nearest);
    const char *hint = suggestion_hint(&nearest, "; 'imgfilter list' shows those there are");
    if (strpbrk(word, "+ ="))
        hint = "; each filter, parameter and + is a word of its own, outside any quotes";
    else if (!is_folder && is_operand(word))
        hint = "; a + begins a step, so a formula that has one needs quotes, as in value='a + b'";
    else if (strpbrk(word, "./"))
        hint = "; a filter comes before the files, and a plugin's path is a .so file, a .c file or "
               "a folder";
    else if (is_folder)
        hint = "; a filter comes before the files, and a plugin's folder is written with ./";
    return fail(err, IMF_ERR_USAGE, "there is no filter '%s'%s", word, hint);
}

static void tell_what_it_hides(const filter *found)
{
    for (const plugin *p = found->plugin->next; p; p = p->next)
        if (lookup_in(p, found->abi.name))
            log_line(LOG_VERBOSE, "%s comes from %s, which hides the one in %s", found->abi.name,
                     found->plugin->path, p->path);
}

const filter *registry_find(registry *r, const char *word, error *err)
{
    if (registry_is_path(word))
        return find_by_path(r, word, err);
    /* The index may be out of date, and a suggestion needs every filter. */
    if (!load_listed(r, word, err) || (!registry_lookup(r, word) && !registry_load_all(r, err)))
        return NULL;
    const filter *found = registry_lookup(r, word);
    if (found)
        tell_what_it_hides(found);
    else
        fail_unknown_filter(r, word, err);
    return found;
}

const filter *registry_find_all(registry *r, const char *word, int *count, error *err)
{
    *count = 1;
    const plugin_word split = split_word(word);
    if (split.kind == NOT_A_PLUGIN || split.name)
        return registry_find(r, word, err);
    const plugin *p = load_named(r, &split, err);
    *count = p ? p->filter_count : 0;
    return p ? p->filters : NULL;
}
