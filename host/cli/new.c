#include "cli/commands.h"

#include "base/log.h"
#include "base/output_file.h"
#include "base/paths.h"
#include "plugin/params.h"

#include "cli/sample.h"

#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

/* The files of samples/plugins/sepia, whose name gives way to the new one. */
static const char SAMPLE_NAME[] = "sepia";
static const struct {
    const char *name, *text;
} sample_files[] = {{"filter.c", SAMPLE_FILTER_C},
                    {"kernels.c", SAMPLE_KERNELS_C},
                    {"meson.build", SAMPLE_MESON_BUILD}};

static bool is_meson_target(const char *name)
{
    static const char *const patterns[] = {
        "all",        "benchmark",   "clean",         "clean-ctlist",  "clean-gcda",
        "clean-gcno", "coverage",    "coverage-html", "coverage-text", "coverage-xml",
        "dist",       "distcheck",   "install",       "meson-*",       "phony",
        "PHONY",      "reconfigure", "scan-build",    "test",          "uninstall"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (fnmatch(patterns[i], name, 0) == 0)
            return true;
    return false;
}

static bool check_name(const char *name, error *err)
{
    if (is_meson_target(name))
        return fail(err, IMF_ERR_USAGE, "Meson keeps the name '%s' for itself; try 'my-%s'", name,
                    name);
    return param_check_name(name, "filter", err);
}

static bool name_files(const char *folder, const char *paths[], arena *memory, error *err)
{
    for (size_t i = 0; i < COUNT_OF(sample_files); i++) {
        paths[i] = arena_printf(memory, "%s/%s", folder, sample_files[i].name);
        if (!paths[i])
            return fail_memory(err);
        if (access(paths[i], F_OK) == 0)
            return fail(err, IMF_ERR_WRITE, "%s exists already; nothing was written", paths[i]);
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

/* Writes all of the files or none, since one left over would stand in the way of the next try. */
static bool write_files(const char *const paths[], const char *name, error *err)
{
    for (size_t i = 0; i < COUNT_OF(sample_files); i++) {
        if (!write_renamed(paths[i], sample_files[i].text, name, err)) {
            while (i > 0)
                unlink(paths[--i]);
            return false;
        }
    }
    return true;
}

bool command_new(invocation *inv, error *err)
{
    options *o = &inv->options;
    if (o->word_count != 1)
        return invocation_fail_usage(inv, "give one name", err);
    const char *folder = o->words[0], *paths[COUNT_OF(sample_files)];
    const path_text tidy = path_tidy(folder);
    const char *name = *tidy.text ? path_leaf(tidy.text) : folder;
    if (!check_name(name, err) || !invocation_open_plugins(inv, err) ||
        !name_files(folder, paths, &o->memory, err) || !path_make_folder(folder, err) ||
        !write_files(paths, name, err))
        return false;
    log_line(LOG_NOTICE, "next, edit %s and try it: imgfilter run %s%s in.png out.png", paths[1],
             strchr(folder, '/') ? "" : "./", folder);
    const filter *namesake = registry_lookup(inv->plugins, name);
    if (namesake)
        log_line(LOG_NOTICE,
                 "%s has a filter called %s too; once yours is installed, one will hide the other",
                 namesake->plugin->path, namesake->abi.name);
    return true;
}
