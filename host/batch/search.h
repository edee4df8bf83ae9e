/* Finds the images in a folder, by their extensions. */
#ifndef BATCH_SEARCH_H
#define BATCH_SEARCH_H

#include "base/paths.h"

/* Shell patterns, of which a file's name must match one. With none, every name is taken. */
typedef struct name_patterns {
    const char **items;
    int count;
} name_patterns;

typedef struct folder_search {
    bool recursive;
    name_patterns include;
    const char **passed_over; /* folders not to descend into */
    size_t passed_over_count;
    /* Also gets each folder within that cannot be read, so that it can fail like a file. */
    bool (*found)(void *context, const char *path, error *err);
    void *context;
} folder_search;

/* Whether a path ends in the extension of an image format. */
bool has_image_extension(const char *path);

/* Finds files in no particular order. Hidden names are passed over. Links are followed, but no
 * folder is searched twice, and none that holds `root`. A notice counts the images of other
 * formats. */
bool search_folder(const folder_search *search, const char *root, error *err);

/* Says that a search of `root` found nothing, and what might help. Returns false. */
bool search_fail_empty(const folder_search *search, const char *root, error *err);

#endif
