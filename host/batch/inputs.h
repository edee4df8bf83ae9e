/* The files that a batch is given, in the order given. */
#ifndef BATCH_INPUTS_H
#define BATCH_INPUTS_H

#include "base/paths.h"
#include "batch/options.h"

/* An input's name. Neighbours in the list share one copy of their folder's path, which lies
 * `folder_distance` bytes before this struct. */
typedef struct batch_file {
    uint16_t folder_distance;
    bool keeps_folders; /* in its output's name */
    char leaf[];
} batch_file;

/* Returns the path as it was given. */
path_text batch_file_path(const batch_file *file);

/* Compares the bytes of two paths, as strcmp() does. */
int batch_file_compare(const batch_file *a, const batch_file *b);

typedef struct input_list {
    const batch_file **files;
    size_t count, capacity;

    /* The leading folders that the mirrored inputs have in common, and outputs leave out. */
    path_text common_folder;
    int common_depth; /* -1 until there is one */

    /* A batch may have millions of names, so they are packed into large pieces of the arena. */
    char *free_space;
    size_t free_bytes;
    const char *last_folder; /* in the present piece, or NULL */
    arena memory;
} input_list;

/* Finds at least one input, or fails. Free the list even after a failure. */
bool inputs_gather(input_list *list, const batch_options *options, error *err);
void inputs_free(input_list *list);

void inputs_sort(const batch_file **files, size_t count);

/* Returns the end of a file's path, which names its output. It never leads upward. */
path_text inputs_output_name(const input_list *list, const batch_file *file);

#endif
