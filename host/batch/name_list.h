/* Reads the file names of --files-from. */
#ifndef BATCH_NAME_LIST_H
#define BATCH_NAME_LIST_H

#include "base/error.h"

typedef bool name_list_fn(void *context, const char *name, error *err);

/* "-" is standard input. Names separated by NUL are taken exactly. Lines may be as an editor or a
 * spreadsheet saves them: after a byte order mark, with any line ending, blank, padded or quoted.
 */
bool name_list_read(const char *path, bool nul_separated, name_list_fn *take, void *context,
                    error *err);

/* Returns what messages call the list. */
const char *name_list_title(const char *path);

#endif
