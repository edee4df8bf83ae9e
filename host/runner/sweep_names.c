#include "runner/sweep_names.h"

#include "base/text.h"

#include <string.h>

/* The first "{key}" in a name, or NULL. */
static const char *find_placeholder(const char *name, const char *key)
{
    const size_t length = strlen(key);
    for (const char *brace = strchr(name, '{'); brace; brace = strchr(brace + 1, '{')) {
        char inside[128];
        snprintf(inside, sizeof inside, "%.*s", (int)length, brace + 1);
        if (name_equals(inside, key) && brace[1 + length] == '}')
            return brace;
    }
    return NULL;
}

bool sweep_has_placeholder(const char *name, const sweep *s)
{
    return find_placeholder(name, s->param->name) != NULL;
}

const char *sweep_suffixed_name(const char *name, const sweep *s, int32_t value, arena *memory)
{
    const char *dot = strrchr(name, '.');
    const int stem = (int)(dot && !strchr(dot, '/') ? (size_t)(dot - name) : strlen(name));
    return arena_printf(memory, "%.*s-%s%d%s", stem, name, s->param->name, value, name + stem);
}

const char *sweep_output_name(const char *output, const sweep *s, int32_t value, arena *memory)
{
    if (!s->param)
        return output;
    if (!sweep_has_placeholder(output, s))
        return sweep_suffixed_name(output, s, value, memory);
    const char *key = s->param->name;
    for (const char *brace; output && (brace = find_placeholder(output, key));)
        output = arena_printf(memory, "%.*s%d%s", (int)(brace - output), output, value,
                              brace + strlen(key) + 2);
    return output;
}
