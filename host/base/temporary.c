#include "base/temporary.h"

#include "base/parallel.h"
#include "base/paths.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static temporary *_Atomic registered[4 * PARALLEL_MAX_THREADS];
static atomic_bool abandoning;

static void register_name(temporary *t)
{
    for (size_t i = 0; i < COUNT_OF(registered) && !t->registration; i++) {
        temporary *vacant = NULL;
        if (atomic_compare_exchange_strong(&registered[i], &vacant, t))
            t->registration = &registered[i];
    }
}

/* A handler on another thread is about to end the process, and is reading the names. */
static void halt_if_abandoning(const temporary *t)
{
    if (!abandoning)
        return;
    if (t->name)
        unlink(t->name);
    for (;;)
        pause();
}

int temporary_create(temporary *t, const char *prefix)
{
    static atomic_uint serial;
    for (;;) {
        char *name;
        if (asprintf(&name, "%s%d-%u.tmp", prefix, getpid(), serial++) < 0)
            return -1;
        *t = (temporary){.name = name};
        register_name(t);
        const int fd = open(name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (fd >= 0) {
            halt_if_abandoning(t);
            return fd;
        }
        temporary_forget(t);
        if (errno != EEXIST)
            return -1;
    }
}

void temporary_forget(temporary *t)
{
    if (t->registration)
        *t->registration = NULL;
    halt_if_abandoning(t);
    free(t->name);
    *t = (temporary){0};
}

void temporary_remove(temporary *t)
{
    if (!t->name)
        return;
    unlink(t->name);
    temporary_forget(t);
}

void temporaries_abandon(void)
{
    abandoning = true;
    for (size_t i = 0; i < COUNT_OF(registered); i++) {
        const temporary *t = registered[i];
        if (t)
            unlink(t->name);
    }
}

void temporaries_remove_leftovers(const char *prefix, pid_t writer)
{
    char ending[32] = "[0-9]*-[0-9]*.tmp";
    if (writer)
        snprintf(ending, sizeof ending, "%d-[0-9]*.tmp", writer);
    const char *start = path_leaf(prefix);

    DIR *folder = opendir(path_folder(prefix).text);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (strncmp(entry->d_name, start, strlen(start)) == 0 &&
            fnmatch(ending, entry->d_name + strlen(start), 0) == 0)
            unlinkat(dirfd(folder), entry->d_name, 0);
    closedir(folder);
}
