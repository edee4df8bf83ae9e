/* A file that appears whole or not at all: it is written as a temporary, which then takes its
 * name. */
#ifndef BASE_OUTPUT_FILE_H
#define BASE_OUTPUT_FILE_H

#include "base/error.h"
#include "base/temporary.h"

#include <sys/stat.h>

typedef struct output_options {
    bool durable; /* the file and its name are on the disk when commit returns */
    bool is_text; /* a table or a report, which may replace only text */

    /* May be NULL. Called by commit when the file is complete, with its size and time, just before
     * it takes its name; false fails the commit. It is not called for a device or a pipe. */
    bool (*before_commit)(void *context, const char *path, const struct stat *status, error *err);
    void *context;
} output_options;

/* Must stay where it is while open. */
typedef struct output_file {
    FILE *stream;     /* may be unable to seek */
    const char *name; /* for messages */
    char *target;     /* NULL, and no temporary, for a device, a pipe or standard output */
    temporary temporary;
    output_options options;
} output_file;

/* "-" is standard output, and a link is followed. A replaced file keeps its owner, group, mode and
 * ACL, as far as this user may set them. `path` must outlast the file; `options` may be NULL. */
bool output_file_open(output_file *file, const char *path, const output_options *options,
                      error *err);

/* Tells whether a table or a report could be written there, without making anything. */
bool output_file_check_text(const char *path, error *err);

/* Closes the file and gives it its name. It reports any earlier failed write to `stream`, so a
 * writer need check only to stop early. After a failure nothing is left. */
bool output_file_commit(output_file *file, error *err);

/* Closes and removes the file. Does nothing to one that is zeroed or committed. */
void output_file_discard(output_file *file);

/* Removes what a process that was killed while writing `path` may have left beside it. */
void output_file_remove_leftover(const char *path);

/* Records errno as the reason why the file cannot be written, and returns false. */
bool output_file_fail(const output_file *file, error *err);

#endif
