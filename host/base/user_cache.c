#include "base/user_cache.h"

#include <stdlib.h>

bool user_cache_path(path_text *path, const char *name_format, ...)
{
    char name[NAME_MAX];
    va_list values;
    va_start(values, name_format);
    vsnprintf(name, sizeof name, name_format, values);
    va_end(values);

    const char *cache = getenv("XDG_CACHE_HOME");
    const bool has_cache = cache && *cache == '/';
    const char *root = has_cache ? cache : getenv("HOME");
    return root && *root &&
           snprintf(path->text, PATH_MAX, "%s%s/imgfilter/%s", root, has_cache ? "" : "/.cache",
                    name) < PATH_MAX;
}

void user_cache_prepare(path_text path)
{
    for (char *slash = strchr(path.text + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path.text, 0700); /* private, since it holds code that will be run */
        *slash = '/';
    }
}
