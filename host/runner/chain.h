/* Filters and their parameters, as typed. Once parsed, any thread may read a chain. */
#ifndef RUNNER_CHAIN_H
#define RUNNER_CHAIN_H

#include "base/json.h"
#include "plugin/registry.h"

enum { CHAIN_MAX_STEPS = 256, SWEEP_MAX_VALUES = 10000 };

typedef struct chain_step {
    const filter *filter;
    void *params;
    const char **given; /* each parameter's value as typed, or NULL */
} chain_step;

typedef struct sweep {
    const imf_param *param; /* NULL, and both ends 0, if nothing is swept */
    int step;
    int32_t first, last;
} sweep;

typedef struct chain {
    chain_step *steps;
    int step_count;
    int table_step; /* the last that makes a table, or -1 */
    sweep sweep;
    /* The words that are neither filters nor parameters. */
    const char **files;
    int file_count;
    arena memory;
} chain;

/* Parses words from which the options have been taken, reads the tables that they name, and lets
 * each filter validate its parameters. Words from `files_from` on are files, whatever they look
 * like. The words must outlast the chain. Free it even after a failure. */
bool chain_parse(chain *c, registry *r, const char *const *words, int count, int files_from,
                 error *err);
void chain_free(chain *c);

/* For when the user asks for the table. */
bool chain_require_table(const chain *c, error *err);

/* Copies a step's parameters, for one value of the sweep. */
void *chain_step_params(const chain *c, int step, int32_t swept_value, arena *memory);

/* Whether the value of an image parameter means the chain's own input. */
bool chain_names_input(const char *value);

typedef struct named_file {
    const char *path;
    bool is_image; /* rather than a table */
} named_file;

/* The n-th, from 0, of the files that parameters name; its path is NULL past the last. */
named_file chain_named_file(const chain *c, int n);

/* Writes the object "params": every parameter that has a value. */
void chain_step_put_params(const chain *c, int step, json *j);

#endif
