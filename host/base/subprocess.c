#include "base/subprocess.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* The first of two settings of a variable is the one that counts. */
static char **english_environment(arena *memory)
{
    static char locale[] = "LC_ALL=C";
    size_t count = 0;
    while (environ && environ[count])
        count++;
    char **variables = arena_alloc(memory, count + 2, sizeof *variables);
    if (!variables)
        return NULL;
    variables[0] = locale;
    for (size_t i = 0; i < count; i++)
        variables[i + 1] = environ[i];
    return variables;
}

/* Returns 0 or an errno. */
static int spawn(const char *const *words, char **variables, int output, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    int code = posix_spawn_file_actions_init(&actions);
    if (code != 0)
        return code;
    code = posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (code == 0)
        code = posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    if (code == 0)
        code = posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (code == 0)
        code = posix_spawnp(child, words[0], &actions, NULL, (char *const *)words, variables);
    posix_spawn_file_actions_destroy(&actions);
    return code;
}

static int run_into(int output, const char *const *words, arena *memory, subprocess_result *result)
{
    char **variables = english_environment(memory);
    if (!variables)
        return ENOMEM;
    pid_t child;
    const int code = spawn(words, variables, output, &child);
    if (code != 0)
        return code;
    int status;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            return errno;
    result->succeeded = WIFEXITED(status) && WEXITSTATUS(status) == 0;

    const off_t size = lseek(output, 0, SEEK_END);
    result->output = arena_alloc(memory, (size_t)size + 1, 1);
    if (!result->output)
        return ENOMEM;
    return pread(output, result->output, (size_t)size, 0) < 0 ? errno : 0;
}

bool subprocess_run(const char *const *words, arena *memory, subprocess_result *result, error *err)
{
    *result = (subprocess_result){0};
    const int output = memfd_create("output", MFD_CLOEXEC);
    const int code = output < 0 ? errno : run_into(output, words, memory, result);
    if (output >= 0)
        close(output);
    if (code == 0)
        return true;
    return fail(err, code == ENOMEM ? IMF_ERR_MEMORY : IMF_ERR_FILTER, "cannot run %s: %s",
                words[0], strerror(code));
}
