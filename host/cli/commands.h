/* The commands, each in a file of its name. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "api/command.h"
#include "cli/options.h"

/* What a command works with. main() closes whatever it opened. */
typedef struct invocation {
    options options;
    imgfilter_context *library;
    imgfilter_chain *parsed;
    /* These three belong to `library` and `parsed`, and are NULL until opened. */
    registry *plugins;
    chain *chain;
    devices *devices;
    /* The exit status of a command that ran to the end, and has told of its failures itself. */
    int exit_status;
} invocation;

typedef bool command_fn(invocation *inv, error *err);

typedef struct command {
    const char *name, *arguments, *summary;
    unsigned bit; /* FOR_ */
    command_fn *run;
    const char *example; /* or NULL */
} command;

/* Ends with a NULL name. */
extern const command command_table[];

const command *command_find(const char *name);

command_fn command_run, command_batch, command_list, command_help, command_info, command_doctor,
    command_new, command_check, command_bench;

bool invocation_open_plugins(invocation *inv, error *err);
bool invocation_open_chain(invocation *inv, error *err);   /* and the plugins */
bool invocation_open_devices(invocation *inv, error *err); /* in place of any that are open */
void invocation_close(invocation *inv);

/* An IMF_ERR_USAGE that says what is wrong, and then how the command is used. Returns false. */
bool invocation_fail_usage(const invocation *inv, const char *problem, error *err);

/* Refuses an output's name, which may be NULL, that holds {name} or its like: only a save step
 * fills those in. */
bool invocation_check_output_name(const invocation *inv, const char *path, error *err);

/* Refuses a chain with more or fewer files, and guesses what a word too many was meant to be. */
bool invocation_require_files(const invocation *inv, int fewest, int most, error *err);

#endif
