/* The files that a batch is given, in the order given. */
#ifndef BATCH_INPUTS_H
#define BATCH_INPUTS_H

#include "base/paths.h"
#include "batch/batch.h"

typedef struct batch_file {
    bool keeps_folders; /* in its output's name */
    char path[];
} batch_file;

typedef struct input_list {
    const batch_file **files;
    size_t count, capacity;

    /* The leading folders that all who keep theirs have in common, and that outputs leave out. */
    path_text common_folder;
    int common_depth; /* -1 until there is one */

    /* A batch may have millions of names, so they are packed into large pieces of the arena. */
    char *free_space;
    size_t free_bytes;
    arena memory;
} input_list;

/* Finds at least one input, or fails. Free the list even after a failure. */
bool inputs_gather(input_list *list, const batch_options *options, error *err);
void inputs_free(input_list *list);

/* By the bytes of their paths. */
void inputs_sort(const batch_file **files, size_t count);

/* The end of a file's path that names its output. It never leads upward. */
const char *inputs_output_name(const input_list *list, const batch_file *file);

#endif
