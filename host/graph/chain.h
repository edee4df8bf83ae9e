/* Steps and their parameters, as typed. Once parsed, any thread may read a chain. */
#ifndef GRAPH_CHAIN_H
#define GRAPH_CHAIN_H

#include "base/json.h"
#include "graph/sweep.h"
#include "plugin/host_steps.h"

enum { CHAIN_MAX_STEPS = 256 };

/* Where a step's index is expected, this stands for the chain's input. */
enum { CHAIN_INPUT = -1 };

/* What an image parameter, or select's roi, refers to. */
typedef struct image_ref {
    /* A file, perhaps by a template. NULL for the image that leaves `step`. */
    const char *path;
    int step;
    /* For @NAME and @NAME:CHANNEL, even if no step keeps the name and so it may be a file's. */
    const char *name;
    int32_t channel; /* from 1; 0 is all of them */
} image_ref;

typedef struct chain_step {
    const filter *filter;
    step_kind kind;
    int line; /* in the chain's file; 0 if there is none */
    void *params;
    const char **given; /* each parameter's value as typed, or NULL */
    image_ref *images;  /* for each parameter that is given and refers to an image */

    const imf_column *columns; /* of the table that it makes */
    int32_t column_count;
    bool lists_rois; /* its selection is a .zip, for which it has other columns */
    int saved_table; /* for a save to .csv, the step that makes the table; otherwise -1 */
} chain_step;

typedef struct chain {
    chain_step *steps;
    int step_count;
    int table_step; /* the last that makes a table, or -1 */
    sweep sweep;
    const filter *channel_filter; /* which makes @NAME:CHANNEL; NULL if nothing needs it */
    const char *file;             /* that the steps came from, or NULL */
    /* The words that are neither filters nor parameters. */
    const char **files;
    int file_count;
    arena memory;
} chain;

void chain_free(chain *c);

/* Refuses a chain in which no step makes a table. */
bool chain_require_table(const chain *c, error *err);

static inline bool chain_ends_in_save(const chain *c)
{
    return c->steps[c->step_count - 1].kind == STEP_SAVE;
}

/* The first parameter of keep, use, select or save, as typed. */
static inline const char *chain_step_argument(const chain_step *s)
{
    return s->given[0];
}

/* Copies a step's parameters, for one value of the sweep. NULL when memory runs out. */
void *chain_step_params(const chain *c, int step, int32_t sweep_index, arena *memory);

/* Puts the step's name, and its line if it has one, before an error. Returns false. */
bool chain_fail_at(const chain *c, int step, error *err);

/* Refuses an image that is written @NAME, which no step keeps and no file is called. */
bool chain_check_kept(const chain *c, const image_ref *ref, error *err);

typedef struct named_file {
    const char *path; /* which may be a template */
    bool is_image;    /* or a selection, rather than a table */
} named_file;

/* The n-th, from 0, of the files that steps read; its path is NULL past the last. */
named_file chain_named_file(const chain *c, int n);

/* Writes the object "params": every parameter that has a value. */
void chain_step_put_params(const chain *c, int step, json *j);

#endif
