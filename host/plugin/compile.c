#include "plugin/compile.h"

#include "base/log.h"
#include "base/paths.h"
#include "base/subprocess.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>

enum { ERRORS_SHOWN = 3, MAX_FIXED_WORDS = 16 };

/* KERNEL_FLAGS are those that pkg-config gives, which keep results the same on every device. */
static const char FLAGS[] = "-O3 -Wall -fPIC -fvisibility=hidden " KERNEL_FLAGS;
static const char C_ONLY_FLAGS[] = "-Werror=implicit-function-declaration";

static bool matches(const char *pattern, const char *text)
{
    return fnmatch(pattern, text, FNM_EXTMATCH) == 0;
}

bool is_source_name(const char *name)
{
    return matches("*.@(c|cc|cpp|cu)", name);
}

static int is_source_entry(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && is_source_name(entry->d_name);
}

/* A build by Make may have left the output of imgfilter-embed among the sources. */
static bool is_generated(const char *path)
{
    char line[64] = "";
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    const bool has_line = fgets(line, sizeof line, file) != NULL;
    fclose(file);
    return has_line && strcmp(line, "/* Written by imgfilter-embed. */\n") == 0;
}

/* The name gets a leading "./", so that no program takes it for an option. */
static bool add_file(compilation *c, const char *folder, const char *name, error *err)
{
    const path_text tidy = path_tidy(folder);
    const char *path = arena_printf(&c->memory, "%s%s%s%s", *folder == '/' ? "" : "./", tidy.text,
                                    *tidy.text || *folder == '/' ? "/" : "", name);
    if (!path)
        return fail_memory(err);
    struct stat status;
    if (stat(path, &status) != 0)
        return fail(err, IMF_ERR_FILTER, "%s: %s", path, strerror(errno));
    if (S_ISREG(status.st_mode) && !is_generated(path))
        c->files[c->file_count++] = path;
    return true;
}

bool compilation_open(compilation *c, const toolchain *tools, const char *path, error *err)
{
    *c = (compilation){.tools = *tools};
    if (!tools->compiler || !tools->compiler[strspn(tools->compiler, " ")])
        c->tools.compiler = "cc";

    struct dirent **entries = NULL;
    const int count = scandir(path, &entries, is_source_entry, alphasort);
    if (count < 0 && errno != ENOTDIR)
        return fail(err, error_status_from_errno(IMF_ERR_FILTER), "%s", strerror(errno));
    c->files = arena_alloc(&c->memory, count > 0 ? (size_t)count : 1, sizeof *c->files);
    bool ok = c->files != NULL;
    if (!ok)
        error_set(err, IMF_ERR_MEMORY, "out of memory");
    else if (count < 0)
        ok = add_file(c, path_folder(path).text, path_leaf(path), err);
    for (int i = 0; i < count; i++) {
        if (ok)
            ok = add_file(c, path, entries[i]->d_name, err);
        free(entries[i]);
    }
    free(entries);
    return ok;
}

static bool has_cpp(const compilation *c)
{
    for (int i = 0; i < c->file_count; i++)
        if (matches("*.@(cc|cpp)", c->files[i]))
            return true;
    return false;
}

const char *compilation_describe(compilation *c)
{
    return arena_printf(&c->memory, "%s %s %s", c->tools.compiler, FLAGS,
                        has_cpp(c) ? "" : C_ONLY_FLAGS);
}

/* An error inside one of our macros is followed by a note of where the author used the macro. */
static bool fail_with_errors(const compilation *c, const char *program, char *output, error *err)
{
    const char *first_line = NULL;
    char ours[PATH_MAX];
    snprintf(ours, sizeof ours, "%s/%s/imgfilter/", c->tools.prefix, INCLUDE_DIR);
    error_set(err, IMF_ERR_FILTER, "cannot compile it");
    int shown = 0;
    bool wants_place = false;
    for (char *line; (line = strtok_r(output, "\n", &output));) {
        log_line(LOG_VERBOSE, "%s", line);
        first_line = first_line ? first_line : line;
        if (*line == ' ') /* the quoted source */
            continue;
        const bool is_ours = strncmp(line, ours, strlen(ours)) == 0;
        const bool is_error =
            matches("*@(error: |undefined reference|multiple definition)*", line) &&
            !matches("*@(ld returned|linker command failed)*", line);
        if (is_error && shown < ERRORS_SHOWN) {
            text_append(err->message, sizeof err->message, "%s%s", shown++ ? "; " : ": ", line);
            wants_place = is_ours;
        } else if (wants_place && !is_ours && strstr(line, ": note: ")) {
            text_append(err->message, sizeof err->message, " (%s)", line);
            wants_place = false;
        }
    }
    if (!shown && first_line)
        text_append(err->message, sizeof err->message, ": %s", first_line);
    else if (!shown)
        text_append(err->message, sizeof err->message, ": %s failed", program);
    return false;
}

/* Returns what the program printed, or NULL. */
static char *run(compilation *c, const char *const *words, error *err)
{
    subprocess_result result;
    if (!subprocess_run(words, &c->memory, &result, err)) {
        error_add_context(err, "cannot compile it");
        text_append(err->message, sizeof err->message,
                    "; a plugin's source needs Python 3 and a C compiler, so install gcc or name "
                    "one in CC");
        return NULL;
    }
    if (result.succeeded)
        return result.output;
    fail_with_errors(c, words[0], result.output, err);
    return NULL;
}

/* `last_words` ends with NULL. */
static char *run_compiler(compilation *c, const char *const *last_words, error *err)
{
    char *command = (char *)compilation_describe(c);
    const char *include = arena_printf(&c->memory, "-I%s/%s", c->tools.prefix, INCLUDE_DIR);
    const size_t most = (command ? strlen(command) : 0) + (size_t)c->file_count + MAX_FIXED_WORDS;
    const char **words = arena_alloc(&c->memory, most, sizeof *words);
    if (!command || !include || !words) {
        error_set(err, IMF_ERR_MEMORY, "out of memory");
        return NULL;
    }
    int count = 0;
    for (char *word; (word = strtok_r(command, " ", &command));)
        words[count++] = word;
    words[count++] = include;
    for (int i = 0; i < c->file_count; i++)
        if (!matches("*.cu", c->files[i]))
            words[count++] = c->files[i];
    while (*last_words)
        words[count++] = *last_words++;
    return run(c, words, err);
}

bool compilation_embed(compilation *c, const char *modules, const char **rules, error *err)
{
    const char *cpu_rules = run_compiler(c, (const char *[]){"-M", "-w", NULL}, err);
    if (!cpu_rules)
        return false;

    const char *embed = arena_printf(&c->memory, "%s/%s/imgfilter-embed", c->tools.prefix, BIN_DIR);
    const char *const options[] = {embed, "--pick-kernels", "--no-nvcc", "--depfile", "/dev/stdout",
                                   "-o",  modules};
    const char **words =
        arena_alloc(&c->memory, COUNT_OF(options) + (size_t)c->file_count + 1, sizeof *words);
    if (!embed || !words)
        return fail_memory(err);
    memcpy(words, options, sizeof options);
    memcpy(words + COUNT_OF(options), c->files, (size_t)c->file_count * sizeof *words);
    const char *gpu_rules = run(c, words, err);
    if (!gpu_rules)
        return false;

    *rules = arena_printf(&c->memory, "%s%s", cpu_rules, gpu_rules);
    if (!*rules)
        return fail_memory(err);
    return true;
}

bool compilation_link(compilation *c, const char *modules, const char *output, error *err)
{
    const char *const words[] = {"-xc", modules, "-shared", "-Wl,-z,defs",
                                 "-o",  output,  "-lm",     has_cpp(c) ? "-lstdc++" : NULL,
                                 NULL};
    char *printed = run_compiler(c, words, err);
    if (!printed)
        return false;
    for (char *line; (line = strtok_r(printed, "\n", &printed));)
        if (*line != ' ' && strstr(line, ": warning: "))
            log_line(LOG_NOTICE, "%s", line);
    return true;
}
