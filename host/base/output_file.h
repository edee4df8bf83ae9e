/* A file that appears whole or not at all: written under another name, and renamed. */
#ifndef BASE_OUTPUT_FILE_H
#define BASE_OUTPUT_FILE_H

#include "base/error.h"
#include "base/temporary.h"

typedef struct output_options {
    /* Temporary names start with this path. If it is not on the target's file system, commit makes
     * a durable copy. NULL puts them beside the target. */
    const char *temporary_prefix;
    bool durable; /* on the disk, name and all, when commit returns */
} output_options;

/* Must stay where it is while open. */
typedef struct output_file {
    FILE *stream;     /* may be unable to seek */
    const char *name; /* for messages */
    char *target;     /* NULL, and no temporary, for a device, a pipe or standard output */
    temporary temporary;
    bool durable;
} output_file;

/* "-" is standard output. A link is followed, and a replaced file keeps its permissions.
 * `path` must outlast the file; `options` may be NULL. */
bool output_file_open(output_file *file, const char *path, const output_options *options,
                      error *err);

/* Whether a file could be written there, as far as can be told without opening it. */
bool output_file_check(const char *path, error *err);

/* Closes the file and gives it its name. It reports any earlier failed write to `stream`, so a
 * writer need check only to stop early. After a failure nothing is left. */
bool output_file_commit(output_file *file, error *err);

/* Closes and removes it. Does nothing to a zeroed or committed file. */
void output_file_discard(output_file *file);

/* Records errno as the reason why the file cannot be written, and returns false. */
bool output_file_fail(const output_file *file, error *err);

#endif
