#include "plugin/plugin_file.h"

#include "base/text.h"
#include "image/info.h"
#include "plugin/params.h"

#include <ctype.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* dlopen() dies of SIGBUS on a file that was cut short, and waits for ever on a pipe. */
static bool check_is_whole(const char *path, error *err)
{
    const int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return fail(err, IMF_ERR_FILTER, "%s", strerror(errno));
    struct stat file;
    ElfW(Ehdr) header;
    const bool is_elf = fstat(fd, &file) == 0 && S_ISREG(file.st_mode) &&
                        read(fd, &header, sizeof header) == sizeof header &&
                        memcmp(header.e_ident, ELFMAG, SELFMAG) == 0;
    close(fd);
    if (!is_elf)
        return fail(err, IMF_ERR_FILTER, "it is not a shared object");
    const uint64_t sections_end = header.e_shoff + (uint64_t)header.e_shnum * header.e_shentsize;
    if (header.e_ident[EI_CLASS] == ELFCLASS64 && sections_end > (uint64_t)file.st_size)
        return fail(err, IMF_ERR_FILTER, "the file is cut short");
    return true;
}

/* A plugin's struct may be shorter or longer than this host's. */
static void copy_sized(void *to, size_t to_size, const void *from, size_t from_size)
{
    memset(to, 0, to_size);
    memcpy(to, from, from_size < to_size ? from_size : to_size);
}

static void *copy_table(arena *memory, size_t to_size, const void *from, size_t from_size,
                        size_t count)
{
    char *table = arena_alloc(memory, count, to_size);
    for (size_t i = 0; table && i < count; i++)
        copy_sized(table + i * to_size, to_size, (const char *)from + i * from_size, from_size);
    return table;
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

/* Checks a name, and replaces it by a copy in lower case with - for _. */
static bool normalise_name(arena *memory, const char **name, const char *of_what, error *err)
{
    if (!param_check_name(or_empty(*name), of_what, err)) {
        err->status = IMF_ERR_FILTER;
        return false;
    }
    char *spelled = arena_strdup(memory, *name);
    if (!spelled)
        return fail_memory(err);
    for (char *c = spelled; *c; c++)
        *c = *c == '_' ? '-' : (char)tolower((unsigned char)*c);
    *name = spelled;
    return true;
}

static bool copy_params(plugin *p, const imf_plugin *entry, imf_filter *f, error *err)
{
    imf_param *params =
        copy_table(&p->memory, sizeof *params, f->params, entry->param_size, f->param_count);
    if (!params)
        return fail_memory(err);
    f->params = params;
    for (uint32_t i = 0; i < f->param_count; i++) {
        params[i].help = or_empty(params[i].help);
        if (!normalise_name(&p->memory, &params[i].name, "parameter", err))
            return false;
        if (!param_check_declaration(f, &params[i], err))
            return fail_within(err, "parameter %s", params[i].name);
    }
    return true;
}

static bool copy_columns(plugin *p, const imf_plugin *entry, imf_filter *f, error *err)
{
    imf_column *columns =
        copy_table(&p->memory, sizeof *columns, f->columns, entry->column_size, f->column_count);
    if (!columns)
        return fail_memory(err);
    f->columns = columns;
    for (uint32_t i = 0; i < f->column_count; i++) {
        columns[i].help = or_empty(columns[i].help);
        if (!columns[i].name)
            return fail(err, IMF_ERR_FILTER, "column %u has no name", i + 1);
    }
    return true;
}

static bool copy_filters(plugin *p, const imf_plugin *entry, error *err)
{
    if (!entry->filters || !entry->filters[0])
        return fail(err, IMF_ERR_FILTER, "it has no filters");
    while (entry->filters[p->filter_count])
        p->filter_count++;
    p->filters = arena_alloc(&p->memory, (size_t)p->filter_count, sizeof(filter));
    if (!p->filters)
        return fail_memory(err);

    for (int i = 0; i < p->filter_count; i++) {
        imf_filter *f = &p->filters[i].abi;
        p->filters[i].plugin = p;
        copy_sized(f, sizeof *f, entry->filters[i], entry->filter_size);
        f->summary = or_empty(f->summary);
        f->accepts = f->accepts ? f->accepts : IMF_GRAY | IMF_RGB;
        if (!normalise_name(&p->memory, &f->name, "filter", err))
            return false;
        if (!copy_params(p, entry, f, err) || !copy_columns(p, entry, f, err))
            return fail_within(err, "filter %s", f->name);
    }
    return true;
}

static bool open_library(plugin *p, const char *path, error *err)
{
    /* Without a slash, dlopen() would search the system's folders. */
    p->path = arena_printf(&p->memory, "%s%s", strchr(path, '/') ? "" : "./", path);
    if (!p->path)
        return fail_memory(err);
    if (!check_is_whole(p->path, err))
        return false;
    errno = 0;
    p->library = dlopen(p->path, RTLD_NOW | RTLD_LOCAL);
    if (!p->library && errno == ENOMEM)
        return fail_memory(err);
    if (!p->library)
        return fail(err, IMF_ERR_FILTER, "%s", dlerror());

    const imf_plugin *exported = dlsym(p->library, "imgfilter_plugin");
    if (!exported || exported->abi == 0)
        return fail(err, IMF_ERR_FILTER, "it is not an imgfilter plugin: it has no IMF_PLUGIN");
    if (exported->abi > IMF_ABI_VERSION)
        return fail(err, IMF_ERR_FILTER,
                    "it needs plugin ABI %u, and this imgfilter has %d; update imgfilter",
                    exported->abi, IMF_ABI_VERSION);

    imf_plugin entry;
    copy_sized(&entry, sizeof entry, exported, exported->struct_size);
    p->version = or_empty(entry.version);
    p->program = program_of(&entry, strrchr(p->path, '/') + 1);
    return copy_filters(p, &entry, err);
}

plugin *plugin_open(const char *path, error *err)
{
    plugin *p = calloc(1, sizeof *p);
    if (!p) {
        error_set(err, IMF_ERR_MEMORY, "out of memory");
        return NULL;
    }
    if (open_library(p, path, err))
        return p;
    plugin_unload(p);
    return NULL;
}

plugin *plugin_load(const char *path, error *err)
{
    plugin *p = plugin_open(path, err);
    if (!p)
        error_add_context(err, "%s: cannot load the plugin", path);
    return p;
}

void plugin_unload(plugin *p)
{
    if (!p)
        return;
    if (p->library)
        dlclose(p->library);
    arena_free(&p->memory);
    free(p);
}

type_names filter_accepted_names(const filter *f)
{
    type_names names = {""};
    for (uint32_t bit = IMF_GRAY8; bit <= IMF_MASK; bit *= 2)
        if (f->abi.accepts & bit)
            text_append(names.text, sizeof names.text, "%s%s", *names.text ? ", " : "",
                        image_type_name(bit));
    return names;
}
