#include "base/log.h"
#include "base/text.h"
#include "base/wording.h"
#include "cli/commands.h"
#include "cli/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static void print_line(void *unused, log_level level, const char *line)
{
    (void)unused, (void)level;
    text_print(stderr, "imgfilter: %s", line);
}

static logger standard_error = {.level = LOG_NOTICE, .write = print_line};

static const wording FLAGS = {.series = "--series N or --series all",
                              .max_pixels = "--max-pixels",
                              .palette_indices = "--palette indices",
                              .palette_colors = "--palette colors",
                              .plugin_folder = "--plugin-path",
                              .sequence_files = "--include",
                              .spelling_of = option_flag};

static bool fail_unknown_command(const char *name, error *err)
{
    suggestion nearest = {.typed = name};
    for (const command *c = command_table; c->name; c++)
        suggestion_offer(&nearest, c->name);
    return fail(err, IMF_ERR_USAGE, "there is no command '%s'%s", name,
                suggestion_hint(&nearest, "; a filter is run by 'imgfilter run FILTER IN OUT'"));
}

/* `imgfilter run kmeans --help` asks about kmeans, and `imgfilter run --help` about run. */
static bool redirect_to_help(invocation *inv, const command *asked, error *err)
{
    options *o = &inv->options;
    const bool names_filter = asked && o->word_count > 0 && (asked->bit & (FOR_CHAINS | FOR_HELP));
    if (asked && !names_filter)
        o->words[0] = asked->name;
    o->word_count = asked != NULL;
    return command_help(inv, err);
}

static bool dispatch(invocation *inv, error *err)
{
    options *o = &inv->options;
    if (o->version) {
        puts("imgfilter " IMGFILTER_VERSION);
        return true;
    }
    const command *asked = o->command ? command_find(o->command) : NULL;
    if (o->command && !asked)
        return fail_unknown_command(o->command, err);
    if (o->help)
        return redirect_to_help(inv, asked, err);
    if (!asked)
        return fail(err, IMF_ERR_USAGE,
                    "name a command, as in 'imgfilter run kmeans in.png out.png'; 'imgfilter help' "
                    "shows them all");
    if (!options_settle(o, asked->bit, err))
        return false;

    standard_error.level = o->quiet ? LOG_ERROR : o->verbose ? LOG_VERBOSE : LOG_NOTICE;
    imgfilter_set_threads(o->threads);
    return asked->run(inv, err);
}

static bool flush_output(error *err)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return true;
    return fail(err, IMF_ERR_WRITE, "standard output: cannot write: %s", strerror(errno));
}

/* An output file must not take a closed standard stream's number, and get what is meant for it.
 * Each is opened the wrong way round, so that using it still fails. */
static void occupy_closed_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

int main(int argc, char **argv)
{
    /* So that each message is one write, and lines from several processes do not mix. */
    static char error_buffer[BUFSIZ];
    setvbuf(stderr, error_buffer, _IOLBF, sizeof error_buffer);
    occupy_closed_streams();
    log_set_default(&standard_error);
    option_wording_set(&FLAGS);
    signals_install();

    invocation inv = {0};
    error err = {0};
    if (!options_parse(&inv.options, argc, argv, &err) || !dispatch(&inv, &err) ||
        !flush_output(&err)) {
        log_line(LOG_ERROR, "%s", err.message);
        inv.exit_status = error_exit_status(err.status);
    }

    /* The driver takes a tenth of a second to undo what the end of the process undoes anyway.
     * Memory checkers, which turn the pool off, want to see it done. */
    if (inv.devices && inv.devices->gpu_asked_for && !inv.devices->cpu->memory.disabled)
        _exit(inv.exit_status);
    invocation_close(&inv);
    return inv.exit_status;
}
