#include "batch/name_list.h"

#include "base/paths.h"
#include "base/text.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

static const char PADDING[] = " \t";

const char *name_list_title(const char *path)
{
    return path_is_dash(path) ? "standard input" : path;
}

static bool fail_to_read(const char *path, error *err)
{
    return fail(err, error_status_from_errno(IMF_ERR_READ), "%s: cannot read the list: %s",
                name_list_title(path), strerror(errno));
}

static void unquote(char *name)
{
    const char *end = strchr(name, '\0') - 1;
    char *to = name;
    for (const char *from = name + 1; from < end; from++) {
        from += from[0] == '"' && from[1] == '"';
        *to++ = *from;
    }
    *to = '\0';
}

/* Padding and quotes are part of the name only if a file is really called that. */
static char *name_in_line(char *line)
{
    line += byte_order_mark_length(line);
    char *name = line + strspn(line, PADDING), *end = strchr(name, '\0');
    while (end > name && strchr(PADDING, end[-1]))
        end--;
    const bool is_quoted = end - name >= 2 && name[0] == '"' && end[-1] == '"';
    if ((name == line && !*end && !is_quoted) || access(line, F_OK) == 0)
        return line;
    *end = '\0';
    if (is_quoted)
        unquote(name);
    return name;
}

/* Reads up to a separator, and sets `*end` to it. */
static bool read_name(FILE *list, bool nul_separated, char name[PATH_MAX], int *end, error *err)
{
    for (size_t length = 0; length < PATH_MAX; length++) {
        *end = getc(list);
        if (*end == '\0' && !nul_separated)
            return fail(err, IMF_ERR_READ,
                        "it holds a NUL byte; give -0 if NUL separates the names, or save a UTF-16 "
                        "list as UTF-8");
        const bool ends = *end == EOF || !*end || (!nul_separated && strchr("\r\n", *end));
        name[length] = (char)(ends ? 0 : *end);
        if (ends)
            return true;
    }
    return fail(err, IMF_ERR_READ, "a name is longer than a path can be%s",
                nul_separated ? "; leave out -0 if the names are on lines" : "");
}

static bool read_names(FILE *list, const char *path, bool nul_separated, name_list_fn *take,
                       void *context, error *err)
{
    for (int end = 0; end != EOF;) {
        char line[PATH_MAX] = "";
        if (!read_name(list, nul_separated, line, &end, err))
            return fail_within(err, "%s", name_list_title(path));
        if (ferror(list))
            return fail_to_read(path, err);
        const char *name = nul_separated ? line : name_in_line(line);
        if (*name && !take(context, name, err))
            return false;
    }
    return true;
}

bool name_list_read(const char *path, bool nul_separated, name_list_fn *take, void *context,
                    error *err)
{
    FILE *list = path_is_dash(path) ? stdin : fopen(path, "re");
    if (!list)
        return fail_to_read(path, err);
    const bool ok = read_names(list, path, nul_separated, take, context, err);
    if (list != stdin)
        fclose(list);
    return ok;
}
