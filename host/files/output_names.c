#include "files/output_names.h"

#include "base/text.h"
#include "codec/format.h"
#include "plugin/params.h"

#include <strings.h>

static const char SERIES_KEY[] = "series";

/* The first "{key}" in a name, or NULL. */
static const char *find_field(const char *name, const char *key)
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

bool name_has_variant_field(const char *name, const sweep *s, bool each_series)
{
    return (s->param && find_field(name, s->param->name)) ||
           (each_series && find_field(name, SERIES_KEY));
}

static param_text series_text(variant v)
{
    param_text series;
    snprintf(series.text, sizeof series.text, "%d", v.series);
    return series;
}

static param_text sweep_text(const sweep *s, variant v)
{
    return param_format(s->param, s->values[v.sweep_index]);
}

static const char *fill_field(const char *name, const char *key, const char *value, arena *memory)
{
    for (const char *brace; name && (brace = find_field(name, key));)
        name = arena_printf(memory, "%.*s%s%s", (int)(brace - name), name, value,
                            brace + strlen(key) + 2);
    return name;
}

const char *name_fill_variant(const char *name, const sweep *s, variant v, arena *memory)
{
    if (v.series)
        name = fill_field(name, SERIES_KEY, series_text(v).text, memory);
    if (s->param)
        name = fill_field(name, s->param->name, sweep_text(s, v).text, memory);
    return name;
}

const char *name_add_variant(const char *path, const char *pattern, const sweep *s, variant v,
                             arena *memory)
{
    char suffix[256] = "";
    if (v.series && !find_field(pattern, SERIES_KEY))
        text_append(suffix, sizeof suffix, "-%s%s", SERIES_KEY, series_text(v).text);
    if (s->param && !find_field(pattern, s->param->name))
        text_append(suffix, sizeof suffix, "-%s%s", s->param->name, sweep_text(s, v).text);
    const char *extension = find_full_extension(path);
    return arena_printf(memory, "%.*s%s%s", (int)(extension - path), path, suffix, extension);
}
