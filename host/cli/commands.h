/* The commands, each in a file of its name. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "api/command.h"
#include "cli/options.h"

/* What a command works with. main() closes whatever it opened. */
typedef struct context {
    options options;
    imgfilter_context *library;
    imgfilter_chain *parsed;
    /* These three belong to `library` and `parsed`, and are NULL until opened. */
    registry *plugins;
    chain *chain;
    devices *devices;
    /* The exit status of a command that ran to the end, and has told of its failures itself. */
    int exit_status;
} context;

typedef bool command_fn(context *c, error *err);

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

bool context_open_plugins(context *c, error *err);
bool context_open_chain(context *c, error *err);   /* and the plugins */
bool context_open_devices(context *c, error *err); /* in place of any that are open */
void context_close(context *c);

/* An IMF_ERR_USAGE that says what is wrong, and then how the command is used. Returns false. */
bool context_fail_usage(const context *c, const char *problem, error *err);

/* Refuses a chain with more or fewer files, and guesses what a word too many was meant to be. */
bool context_require_files(const context *c, int fewest, int most, error *err);

#endif
