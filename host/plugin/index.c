#include "plugin/index.h"

#include "base/text.h"

#include <errno.h>
#include <stdlib.h>

static bool add_entry(const index_entry **first, const char *line, arena *memory)
{
    char *words = arena_strdup(memory, line);
    const char **filters = arena_alloc(memory, strlen(line) / 2 + 1, sizeof *filters);
    index_entry *entry = arena_alloc(memory, 1, sizeof *entry);
    if (!words || !filters || !entry)
        return false;
    *entry = (index_entry){*first, strtok_r(words, " \n", &words), filters};
    while ((*filters = strtok_r(NULL, " \n", &words)))
        filters++;
    if (entry->file)
        *first = entry;
    return true;
}

bool index_read(const index_entry **first, const char *folder, arena *memory, error *err)
{
    *first = NULL;
    const char *path = arena_printf(memory, "%s/index", folder);
    if (!path)
        return fail_memory(err);
    FILE *file = fopen(path, "re");
    if (!file)
        return errno != ENOMEM || fail_memory(err);
    char *line = NULL;
    size_t capacity = 0;
    bool ok = true;
    while (ok && getline(&line, &capacity, file) > 0)
        ok = add_entry(first, line, memory);
    free(line);
    fclose(file);
    return ok || fail_memory(err);
}

const index_entry *index_find(const index_entry *first, const char *file)
{
    while (first && strcmp(first->file, file) != 0)
        first = first->next;
    return first;
}

bool index_entry_lists(const index_entry *entry, const char *filter)
{
    for (const char **name = entry->filters; *name; name++)
        if (name_equals(*name, filter))
            return true;
    return false;
}
