#include "device/cuda/ptx.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

/* nvcc starts every definition in the first column, and indents all within it except labels. */
static const char ENTRY[] = ".visible .entry ";

static const char *next_line(const char *at)
{
    at += strcspn(at, "\n");
    return *at ? at + 1 : at;
}

/* Returns the line after the brace that ends a definition. Inline assembly may put braces in the
 * first column, so they are counted. */
static const char *end_of_definition(const char *at)
{
    for (int depth = 0; *(at += strcspn(at, "{}/"));) {
        if (starts_with(at, "//")) {
            at = next_line(at);
            continue;
        }
        depth += (*at == '{') - (*at == '}');
        if (*at++ == '}' && depth == 0)
            break;
    }
    return next_line(at);
}

bool ptx_next_entry(const char *from, ptx_entry *entry)
{
    while (*from && !starts_with(from, ENTRY))
        from = next_line(from);
    if (!*from)
        return false;
    const char *name = from + strlen(ENTRY);
    *entry = (ptx_entry){from, end_of_definition(name), name, (int)strcspn(name, "( \n")};
    return true;
}

bool ptx_find_entry(const char *ptx, const char *name, ptx_entry *entry)
{
    for (const char *at = ptx; ptx_next_entry(at, entry); at = entry->end)
        if ((size_t)entry->name_length == strlen(name) && starts_with(entry->name, name))
            return true;
    return false;
}

bool ptx_is_separable(const char *ptx)
{
    /* kernel.h's record of a kernel's parameters is a variable that nothing uses. */
    static const char arity_record[] = ".global .align 1 .b8 imf_arity_";
    for (const char *line = ptx; *line; line = next_line(line)) {
        line += strspn(line, " \t");
        if (starts_with(line, ".visible ") || starts_with(line, ".weak ") ||
            starts_with(line, ".common "))
            line += strcspn(line, " ") + 1;
        if (starts_with(line, ".section"))
            return false;
        if (starts_with(line, ".global") && !starts_with(line, arity_record))
            return false;
    }
    return true;
}

char *ptx_keep_only(const char *ptx, const ptx_entry *kept)
{
    char *text = malloc(strlen(ptx) + 1);
    if (!text)
        return NULL;
    char *to = text;
    ptx_entry entry;
    for (; ptx_next_entry(ptx, &entry); ptx = entry.end) {
        const char *end = entry.start == kept->start ? entry.end : entry.start;
        to = mempcpy(to, ptx, (size_t)(end - ptx));
    }
    to = mempcpy(to, ptx, strlen(ptx) + 1);
    char *fitted = realloc(text, (size_t)(to - text));
    return fitted ? fitted : text;
}
