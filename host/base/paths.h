/* Taking paths apart, and making folders. */
#ifndef BASE_PATHS_H
#define BASE_PATHS_H

#include "base/error.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>

typedef struct path_text {
    char text[PATH_MAX];
} path_text;

/* These return what follows the last slash, and what precedes it, which is "." if there is none. */
const char *path_leaf(const char *path);
path_text path_folder(const char *path);

/* Moves `*rest` to its next part that is neither empty nor ".", and returns that part's length,
 * which is 0 at the end. */
size_t path_next_part(const char **rest);

/* Returns the path without its empty and "." parts. */
path_text path_tidy(const char *path);

/* "-" stands for standard input or output. */
static inline bool path_is_dash(const char *path)
{
    return strcmp(path, "-") == 0;
}

/* Whether two paths are one place for a file, which need not exist yet. Either may be NULL. */
bool paths_coincide(const char *a, const char *b);

/* Makes the folder, and any that are missing above it. */
bool path_make_folder(const char *path, error *err);

/* Whether the folder is missing, or holds nothing but `ignored`, which may be NULL. */
bool path_folder_is_empty(const char *path, const char *ignored);

/* Identifies a file, whatever it is called. */
typedef struct file_identity {
    dev_t device;
    ino_t inode;
} file_identity;

static inline file_identity file_identity_of(const struct stat *status)
{
    return (file_identity){status->st_dev, status->st_ino};
}

static inline bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Compares two things that start with a file_identity, for qsort() and tsearch(). */
int file_identity_compare(const void *a, const void *b);

#endif
