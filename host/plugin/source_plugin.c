/* The cache holds two files for a plugin. RECIPE.d is named by a checksum of the command and the
 * source files, and lists every file that compiling them read. CONTENT.so is named by a checksum
 * that covers those too. So an unchanged plugin is found with no compiler, whatever its dates. */
#include "plugin/source_plugin.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/output_file.h"
#include "base/user_cache.h"

#include <errno.h>
#include <inttypes.h>
#include <isa-l/crc64.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

static const char CACHE_FORMAT[] = "imgfilter plugin cache 1, " IMGFILTER_VERSION;

static void add_text(uint64_t *sum, const char *text)
{
    *sum = crc64_ecma_refl(*sum, (const unsigned char *)text, strlen(text) + 1);
}

static bool add_file(uint64_t *sum, const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    add_text(sum, path);
    unsigned char bytes[1 << 14];
    for (size_t size; (size = fread(bytes, 1, sizeof bytes, file));)
        *sum = crc64_ecma_refl(*sum, bytes, size);
    const bool is_whole = !ferror(file);
    fclose(file);
    return is_whole;
}

/* Takes the next word of some Make rules, without its escapes. False at their end. */
static bool next_word(const char **rules, path_text *word)
{
    const char *at = *rules;
    while (*at == ' ' || *at == '\n' || (*at == '\\' && at[1] == '\n'))
        at++;
    size_t length = 0;
    for (; *at && *at != ' ' && *at != '\n' && length + 1 < sizeof word->text; at++) {
        if ((*at == '\\' && (at[1] == ' ' || at[1] == '#')) || (*at == '$' && at[1] == '$'))
            at++;
        word->text[length++] = *at;
    }
    word->text[length] = '\0';
    *rules = at;
    return length > 0;
}

/* False if one of the files cannot be read. */
static bool add_prerequisites(uint64_t *sum, const char *rules)
{
    path_text word;
    while (next_word(&rules, &word)) {
        const bool is_target = word.text[strlen(word.text) - 1] == ':';
        if (!is_target && !add_file(sum, word.text))
            return false;
    }
    return true;
}

/* A home folder may be shared by machines of several kinds. */
static bool sum_recipe(compilation *c, uint64_t *sum, error *err)
{
    const char *command = compilation_describe(c);
    struct utsname machine;
    if (!command || uname(&machine) != 0)
        return fail_memory(err);
    *sum = 0;
    add_text(sum, CACHE_FORMAT);
    add_text(sum, machine.machine);
    add_text(sum, c->tools.prefix);
    add_text(sum, command);
    for (int i = 0; i < c->file_count; i++) {
        char real[PATH_MAX];
        if (!realpath(c->files[i], real) || !add_file(sum, real))
            return fail(err, IMF_ERR_FILTER, "%s: %s", c->files[i], strerror(errno));
    }
    return true;
}

static bool find_entry(uint64_t sum, const char *suffix, path_text *path)
{
    return user_cache_path(path, "plugins/%016" PRIx64 "%s", sum, suffix);
}

/* NULL if it is missing, out of date or damaged. */
static plugin *load_cached(uint64_t recipe, uint64_t *content)
{
    path_text list, library;
    FILE *file = find_entry(recipe, ".d", &list) ? fopen(list.text, "re") : NULL;
    if (!file)
        return NULL;
    char *rules = NULL;
    size_t capacity = 0;
    *content = recipe;
    const bool is_known =
        getdelim(&rules, &capacity, '\0', file) > 0 && add_prerequisites(content, rules);
    free(rules);
    fclose(file);
    if (!is_known || !find_entry(*content, ".so", &library))
        return NULL;
    user_cache_touch(list.text);
    user_cache_touch(library.text);
    error ignored;
    return plugin_open(library.text, &ignored);
}

/* Moves the library into the cache, and returns whether it did. */
static bool store(uint64_t recipe, const char *rules, uint64_t content, temporary *built,
                  path_text *library)
{
    path_text list;
    output_file file;
    error ignored;
    if (!find_entry(recipe, ".d", &list) || !find_entry(content, ".so", library) ||
        !output_file_open(&file, list.text, NULL, &ignored))
        return false;
    fputs(rules, file.stream);
    if (!output_file_commit(&file, &ignored) || rename(built->name, library->text) != 0)
        return false;
    temporary_forget(built);
    user_cache_trim(library->text);
    return true;
}

/* In the cache's folder if that can be written, and otherwise in a private one that `*folder` then
 * names. */
static bool create_temporary(temporary *t, path_text *folder, error *err)
{
    path_text prefix;
    int fd = -1;
    if (!*folder->text && user_cache_path(&prefix, "plugins/build-")) {
        user_cache_prepare(prefix);
        fd = temporary_create_scratch(t, prefix.text);
    }
    if (fd < 0 && !*folder->text) {
        snprintf(folder->text, sizeof folder->text, "%s/imgfilter-XXXXXX", P_tmpdir);
        if (!mkdtemp(folder->text))
            return fail(err, IMF_ERR_WRITE, "cannot write in %s: %s", P_tmpdir, strerror(errno));
    }
    if (fd < 0) {
        snprintf(prefix.text, sizeof prefix.text, "%.*s/build-", PATH_MAX / 2, folder->text);
        fd = temporary_create_scratch(t, prefix.text);
    }
    if (fd < 0)
        return fail(err, IMF_ERR_WRITE, "cannot write %s: %s", prefix.text, strerror(errno));
    close(fd);
    return true;
}

static plugin *build(compilation *c, const char *modules, temporary *built, uint64_t recipe,
                     uint64_t *content, error *err)
{
    const char *rules;
    if (!compilation_embed(c, modules, &rules, err))
        return NULL;
    *content = recipe;
    const bool is_summed = add_prerequisites(content, rules);
    if (!compilation_link(c, modules, built->name, err))
        return NULL;

    /* A file that was saved meanwhile may or may not be in the library. */
    uint64_t after;
    const bool is_unchanged = is_summed && sum_recipe(c, &after, err) &&
                              add_prerequisites(&after, rules) && after == *content;
    path_text library;
    const bool is_stored = is_unchanged && store(recipe, rules, *content, built, &library);
    return plugin_open(is_stored ? library.text : built->name, err);
}

static plugin *compile(compilation *c, uint64_t recipe, uint64_t *content, error *err)
{
    temporary modules = {0}, built = {0};
    path_text folder = {""};
    plugin *p = NULL;
    if (create_temporary(&modules, &folder, err) && create_temporary(&built, &folder, err))
        p = build(c, modules.name, &built, recipe, content, err);
    temporary_remove(&modules);
    temporary_remove(&built);
    if (*folder.text)
        rmdir(folder.text);
    return p;
}

static plugin *load(compilation *c, const char *path, error *err)
{
    uint64_t recipe, content = 0;
    if (c->file_count == 0) {
        error_set(err, IMF_ERR_USAGE,
                  "it has no C files, so it is no plugin; a filter comes before the files");
        return NULL;
    }
    if (!sum_recipe(c, &recipe, err))
        return NULL;
    plugin *p = load_cached(recipe, &content);
    if (!p) {
        const double start = clock_ms();
        p = compile(c, recipe, &content, err);
        if (!p)
            return NULL;
        log_line(LOG_VERBOSE, "%s: compiled in %.0f ms", path, clock_ms() - start);
    }

    p->path = p->program.name = arena_strdup(&p->memory, path);
    p->version = arena_printf(&p->memory, "%s+%016" PRIx64, p->version, content);
    if (p->path && p->version)
        return p;
    plugin_unload(p);
    error_set(err, IMF_ERR_MEMORY, "out of memory");
    return NULL;
}

plugin *source_plugin_load(const char *path, const toolchain *tools, error *err)
{
    compilation c;
    plugin *p = compilation_open(&c, tools, path, err) ? load(&c, path, err) : NULL;
    arena_free(&c.memory);
    if (!p)
        error_add_context(err, "%s", path);
    return p;
}
