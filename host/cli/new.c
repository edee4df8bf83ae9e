#include "cli/commands.h"

#include "base/log.h"
#include "base/output_file.h"
#include "base/text.h"
#include "plugin/params.h"

#include "cli/sample.h"

#include <errno.h>
#include <fnmatch.h>
#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The files of samples/plugins/sepia, whose name gives way to the new one. */
static const char SAMPLE_NAME[] = "sepia";
static const struct {
    const char *name, *text;
} sample_files[] = {{"filter.c", SAMPLE_FILTER_C},
                    {"kernels.c", SAMPLE_KERNELS_C},
                    {"meson.build", SAMPLE_MESON_BUILD}};

static bool check_name(const char *name, error *err)
{
    static const char MESON_TARGETS[] =
        "@(all|test|benchmark|install|uninstall|dist|distcheck|reconfigure|phony|PHONY|scan-build|"
        "clean?(-ctlist|-gcno|-gcda)|coverage?(-text|-xml|-html)|meson-*)";
    if (!*name || param_name_length(name) != strlen(name))
        return fail(err, IMF_ERR_USAGE,
                    "'%s' cannot name a filter: a name is a letter, then letters, digits, - and _",
                    name);
    return fnmatch(MESON_TARGETS, name, FNM_EXTMATCH) != 0 ||
           fail(err, IMF_ERR_USAGE, "Meson keeps the name '%s' for itself; try 'my-%s'", name,
                name);
}

static bool path_in(const char *folder, size_t file, char path[PATH_MAX], error *err)
{
    return snprintf(path, PATH_MAX, "%s/%s", folder, sample_files[file].name) < PATH_MAX ||
           fail(err, IMF_ERR_WRITE, "%s: cannot write: %s", folder, strerror(ENAMETOOLONG));
}

static bool make_room(const char *folder, error *err)
{
    if (mkdir(folder, 0777) != 0 && errno != EEXIST)
        return fail(err, IMF_ERR_WRITE, "%s: cannot make the folder: %s", folder, strerror(errno));
    for (size_t i = 0; i < COUNT_OF(sample_files); i++) {
        char path[PATH_MAX];
        if (!path_in(folder, i, path, err))
            return false;
        if (access(path, F_OK) == 0)
            return fail(err, IMF_ERR_WRITE, "%s exists already; nothing was written", path);
    }
    return true;
}

static bool write_renamed(const char *path, const char *text, const char *name, error *err)
{
    output_file file;
    if (!output_file_open(&file, path, NULL, err))
        return false;
    for (const char *found; (found = strstr(text, SAMPLE_NAME)); text = found + strlen(SAMPLE_NAME))
        fprintf(file.stream, "%.*s%s", (int)(found - text), text, name);
    fputs(text, file.stream);
    return output_file_commit(&file, err);
}

bool command_new(context *c, error *err)
{
    if (c->options.word_count != 1)
        return context_fail_usage(c, "it takes one name", err);
    const char *folder = c->options.words[0];
    char *copy = arena_strdup(&c->options.memory, folder);
    if (!copy)
        return fail_memory(err);
    const char *name = basename(copy);
    if (!check_name(name, err) || !make_room(folder, err))
        return false;

    for (size_t i = 0; i < COUNT_OF(sample_files); i++) {
        char path[PATH_MAX];
        if (!path_in(folder, i, path, err) || !write_renamed(path, sample_files[i].text, name, err))
            return false;
    }
    log_line(LOG_NOTICE,
             "next, in %s: meson setup build && meson compile -C build && imgfilter check "
             "build/%s.so",
             folder, name);
    return true;
}
