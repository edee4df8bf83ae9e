#include "base/temporary.h"

#include "base/parallel.h"
#include "base/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

static temporary *_Atomic registered[4 * PARALLEL_MAX_THREADS];
static atomic_bool abandoning;

/* Waits for the end if a signal handler on another thread is reading the registered names. */
static void halt_if_abandoning(const temporary *t)
{
    if (!abandoning)
        return;
    if (t->name)
        unlink(t->name);
    for (;;)
        pause();
}

static void register_name(temporary *t, char *name)
{
    *t = (temporary){0};
    t->name = name;
    for (size_t i = 0; i < COUNT_OF(registered) && !t->registration; i++) {
        temporary *vacant = NULL;
        if (atomic_compare_exchange_strong(&registered[i], &vacant, t))
            t->registration = &registered[i];
    }
    halt_if_abandoning(t);
}

void temporary_forget(temporary *t)
{
    if (t->registration)
        *t->registration = NULL;
    halt_if_abandoning(t);
    free(t->name);
    *t = (temporary){0};
}

/* Writers of one target that overlap in time take the numbers 0, 1 and so on. */
static char *name_for(const char *target, int number)
{
    const char *leaf = path_leaf(target);
    char *name;
    if (asprintf(&name, "%.*s.%.200s.imgfilter-%d.tmp", (int)(leaf - target), target, leaf,
                 number) < 0)
        return NULL;
    return name;
}

/* Fails with EEXIST if the name has come to mean another file. */
static bool still_names(const char *name, int fd)
{
    struct stat named, opened;
    if (lstat(name, &named) == 0 && fstat(fd, &opened) == 0 && is_same_file(&named, &opened))
        return true;
    errno = EEXIST;
    return false;
}

void temporary_remove_leftover(const char *target)
{
    for (int number = 0;; number++) {
        char *name = name_for(target, number);
        const int fd = name ? open(name, O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC) : -1;
        if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0 && still_names(name, fd))
            unlink(name);
        free(name);
        if (fd < 0)
            return;
        close(fd);
    }
}

/* Fails with EEXIST if the name is taken, or if another writer took the file for a leftover before
 * it was locked. A file system without locks will do. */
static int create_locked(const char *name, mode_t mode)
{
    const int fd = open(name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (fd < 0)
        return -1;
    const bool is_taken = flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (!is_taken && still_names(name, fd))
        return fd;
    close(fd);
    errno = EEXIST;
    return -1;
}

int temporary_create_named(temporary *t, const char *target, mode_t mode)
{
    temporary_remove_leftover(target);
    for (int number = 0;; number++) {
        char *name = name_for(target, number);
        if (!name)
            return -1;
        const int fd = create_locked(name, mode);
        if (fd >= 0) {
            register_name(t, name);
            return fd;
        }
        free(name);
        if (errno != EEXIST)
            return -1;
    }
}

int temporary_create(temporary *t, const char *target, mode_t mode)
{
    /* Giving an unnamed file a name needs /proc. */
    if (access("/proc/self/fd", F_OK) == 0) {
        const int fd = open(path_folder(target).text, O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
        if (fd >= 0)
            return fd;
    }
    return temporary_create_named(t, target, mode);
}

int temporary_create_scratch(temporary *t, const char *prefix)
{
    static atomic_uint serial;
    for (;;) {
        char *name;
        if (asprintf(&name, "%s%d-%u.tmp", prefix, getpid(), serial++) < 0)
            return -1;
        const int fd = open(name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (fd >= 0) {
            register_name(t, name);
            return fd;
        }
        free(name);
        if (errno != EEXIST)
            return -1;
    }
}

static bool link_unnamed(int fd, const char *name)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    return linkat(AT_FDCWD, path, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
}

/* A link cannot replace a file, so the file needs a name to be renamed from. */
static bool give_hidden_name(temporary *t, int fd, const char *target)
{
    temporary_remove_leftover(target);
    flock(fd, LOCK_EX | LOCK_NB);
    for (int number = 0;; number++) {
        char *name = name_for(target, number);
        if (!name)
            return false;
        if (link_unnamed(fd, name)) {
            register_name(t, name);
            return true;
        }
        free(name);
        if (errno != EEXIST)
            return false;
    }
}

bool temporary_publish(temporary *t, int fd, const char *target)
{
    if (!t->name) {
        if (link_unnamed(fd, target))
            return true;
        if (errno != EEXIST || !give_hidden_name(t, fd, target))
            return false;
    }
    if (rename(t->name, target) != 0)
        return false;
    temporary_forget(t);
    return true;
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
