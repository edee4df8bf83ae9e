/* The command line's options, from one table that also gives the help. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "batch/search.h"
#include "files/file_run.h"

/* A bit for each command, to say which take an option. */
enum {
    FOR_RUN = 1 << 0,
    FOR_BATCH = 1 << 1,
    FOR_LIST = 1 << 2,
    FOR_HELP = 1 << 3,
    FOR_INFO = 1 << 4,
    FOR_DOCTOR = 1 << 5,
    FOR_NEW = 1 << 6,
    FOR_CHECK = 1 << 7,
    FOR_BENCH = 1 << 8,
    FOR_ALL = (1 << 9) - 1,
    FOR_WRITING = FOR_RUN | FOR_BATCH,
    FOR_CHAINS = FOR_WRITING | FOR_BENCH,
    FOR_DEVICES = FOR_CHAINS | FOR_CHECK,
    FOR_PLUGINS = FOR_DEVICES | FOR_LIST | FOR_HELP | FOR_DOCTOR,
    FOR_JSON = FOR_LIST | FOR_HELP | FOR_INFO | FOR_DOCTOR | FOR_CHECK | FOR_BENCH,
};

typedef struct options {
    /* What is left without the options and the command. Those from `files_from` on followed --. */
    const char *command; /* or NULL */
    const char **words;
    int word_count, files_from;

    bool help, version, sequence, verbose, quiet, json;
    device_options devices;
    bool names_one_gpu; /* cuda:N rather than cuda */
    int threads, repeats;
    const char **plugin_folders;
    int plugin_folder_count;
    run_options image;
    write_options write;
    const char *chain_file, *table, *report;

    /* batch */
    const char *output_folder, *list_file;
    bool recursive, nul_separated, resume, overwrite, fail_fast, dry_run;
    name_patterns include;
    int shard_index, shard_count; /* the count is 0 without --shard */
    double timeout_seconds;

    uint64_t given; /* a bit for each row of option_table */
    arena memory;
} options;

typedef struct option {
    const char *name;  /* the long one, with its dashes */
    const char *value; /* for the help; NULL if it takes none */
    unsigned commands;
    const char *help;
    /* Without `parse`, the option sets the bool, or the file's name, at `offset`. */
    bool (*parse)(options *o, const char *text, error *err);
    size_t offset;
    const char *short_name; /* or NULL */
} option;

/* Ends with a NULL name. */
extern const option option_table[];

/* Returns "--roi" for "roi", or NULL if there is no such option. */
const char *option_flag(const char *name);

/* Free the options even after a failure. */
bool options_parse(options *o, int argc, char **argv, error *err);
void options_free(options *o);

/* Refuses options that the command does not take, or that contradict each other, and fills in
 * those that come from the environment. */
bool options_settle(options *o, unsigned command_bit, error *err);

#endif
