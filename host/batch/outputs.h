/* The images and tables that a batch writes, and what they are called. */
#ifndef BATCH_OUTPUTS_H
#define BATCH_OUTPUTS_H

#include "base/paths.h"
#include "batch/options.h"

/* One of a chain's saves, the command's own output under -o, or --table. */
typedef struct batch_output {
    file_output file;
    /* An input has a file for each value of the sweep if this is an image, and one if it is a
     * table. It has none for a table of the whole batch, which has the next two members. */
    int files_per_input;
    const char *path;
    char field[24]; /* of the resume records, which holds an input's rows */
    /* For a mask or values: what it is written as where the input's name would make it a JPEG. */
    file_format lossless_format;
} batch_output;

typedef struct batch_outputs {
    const batch_options *options;
    batch_output *items;
    int count;
    int files_per_input; /* of them all, for one series */
    path_text root;      /* what the paths under -o start with; it ends in a slash, or is empty */
    arena memory;
} batch_outputs;

/* Refuses a save that has no place in a batch. Free the outputs even after a failure. */
bool outputs_list(batch_outputs *outputs, const batch_options *o, error *err);
void outputs_free(batch_outputs *outputs);

static inline bool output_is_batch_table(const batch_output *output)
{
    return output->files_per_input == 0;
}

/* Whether an image takes its format from its input, rather than from anything the user said. */
bool output_has_input_format(const batch_outputs *outputs, const batch_output *output);

/* Gives the path of an output's file, for an input whose inputs_output_name() is `name`. */
bool outputs_name(const batch_outputs *outputs, const batch_output *output, const char *name,
                  variant v, path_text *path, error *err);

/* Returns the folder that -o names for a variant, or NULL when memory runs out. */
const char *outputs_folder(const batch_options *o, variant v, arena *memory);

/* Returns the output folder; or, if that is named after variants, the one that holds them all. */
path_text outputs_root(const batch_options *o);

/* The series for which files can be named before the input is opened: 1 for --series all, or 0. */
static inline int32_t outputs_first_series(const batch_options *o)
{
    return o->image.read.series == SERIES_ALL;
}

#endif
