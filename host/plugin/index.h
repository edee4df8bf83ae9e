/* The file in which the build lists the filters of each shipped plugin, so that a command need load
 * only the plugins that it names. A line is a plugin's file and its filters, with spaces between.
 */
#ifndef PLUGIN_INDEX_H
#define PLUGIN_INDEX_H

#include "base/arena.h"

typedef struct index_entry {
    const struct index_entry *next;
    const char *file;
    const char **filters; /* ends with NULL */
} index_entry;

/* A folder without an index has no entries. */
bool index_read(const index_entry **first, const char *folder, arena *memory, error *err);

/* The entry of a file's name, or NULL. */
const index_entry *index_find(const index_entry *first, const char *file);

bool index_entry_lists(const index_entry *entry, const char *filter);

#endif
