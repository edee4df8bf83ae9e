#include "base/output_file.h"

#include "base/parallel.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LINKS = 40 };

static output_file *_Atomic open_files[4 * PARALLEL_MAX_THREADS];
static atomic_bool abandoning;

static void register_temporary(output_file *file)
{
    for (size_t i = 0; i < COUNT_OF(open_files) && !file->registration; i++) {
        output_file *vacant = NULL;
        if (atomic_compare_exchange_strong(&open_files[i], &vacant, file))
            file->registration = &open_files[i];
    }
}

/* A handler on another thread is about to end the process, and is reading the open files. */
static void halt_if_abandoning(const char *temporary)
{
    if (!abandoning)
        return;
    if (temporary)
        unlink(temporary);
    for (;;)
        pause();
}

static void forget_temporary(output_file *file)
{
    if (file->registration)
        *file->registration = NULL;
    halt_if_abandoning(file->temporary);
    free(file->temporary);
    file->registration = NULL;
    file->temporary = NULL;
}

void output_files_abandon(void)
{
    abandoning = true;
    for (size_t i = 0; i < COUNT_OF(open_files); i++) {
        const output_file *file = open_files[i];
        if (file)
            unlink(file->temporary);
    }
}

static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

static void name_folder_of(const char *path, char folder[PATH_MAX])
{
    snprintf(folder, PATH_MAX, "%.*s.", folder_length(path), path);
}

void output_files_remove_leftovers(const char *temporary_prefix, pid_t writer)
{
    char path[PATH_MAX], ending[32] = "[0-9]*-[0-9]*.tmp";
    if (writer)
        snprintf(ending, sizeof ending, "%d-[0-9]*.tmp", writer);
    name_folder_of(temporary_prefix, path);
    const char *start = temporary_prefix + folder_length(temporary_prefix);

    DIR *folder = opendir(path);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (strncmp(entry->d_name, start, strlen(start)) == 0 &&
            fnmatch(ending, entry->d_name + strlen(start), 0) == 0)
            unlinkat(dirfd(folder), entry->d_name, 0);
    closedir(folder);
}

/* Unlike realpath(), this also follows a link to a file that does not exist yet. */
static char *follow_links(const char *path)
{
    char *current = strdup(path);
    for (int hops = 0; current && hops < MAX_LINKS; hops++) {
        char link[PATH_MAX], *next;
        const int length = (int)readlink(current, link, sizeof link);
        if (length <= 0)
            break;
        const int kept = link[0] == '/' ? 0 : folder_length(current);
        if (asprintf(&next, "%.*s%.*s", kept, current, length, link) < 0)
            next = NULL;
        free(current);
        current = next;
    }
    return current;
}

static int create_temporary(output_file *file, const char *prefix)
{
    static atomic_uint serial;
    for (;;) {
        char *name;
        if (asprintf(&name, "%.*s%s%d-%u.tmp", prefix ? 0 : folder_length(file->target),
                     file->target, prefix ? prefix : ".imgfilter-", getpid(), serial++) < 0)
            return -1;
        file->temporary = name;
        register_temporary(file);
        const int fd = open(name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (fd >= 0) {
            halt_if_abandoning(name);
            return fd;
        }
        forget_temporary(file);
        if (errno != EEXIST)
            return -1;
    }
}

static int open_descriptor(output_file *file, const char *path, const char *temporary_prefix)
{
    if (strcmp(path, "-") == 0)
        return fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);

    struct stat old;
    const bool exists = stat(path, &old) == 0;
    if (!exists && errno != ENOENT)
        return -1;
    if (exists && !S_ISREG(old.st_mode))
        return open(path, O_WRONLY | O_CLOEXEC);
    if (exists && access(path, W_OK) != 0)
        return -1;

    file->target = follow_links(path);
    const int fd = file->target ? create_temporary(file, temporary_prefix) : -1;
    if (fd >= 0 && exists)
        fchmod(fd, old.st_mode & 0777);
    return fd;
}

bool output_file_fail(const output_file *file, error *err)
{
    return fail(err, errno == ENOMEM ? IMF_ERR_MEMORY : IMF_ERR_WRITE, "%s: cannot write: %s",
                file->name, errno == ENOENT ? "its folder does not exist" : strerror(errno));
}

bool output_file_open(output_file *file, const char *path, const output_options *options,
                      error *err)
{
    *file = (output_file){.name = strcmp(path, "-") == 0 ? "standard output" : path,
                          .durable = options && options->durable};
    const int fd = open_descriptor(file, path, options ? options->temporary_prefix : NULL);
    file->stream = fd >= 0 ? fdopen(fd, file->temporary ? "w+" : "w") : NULL;
    if (file->stream)
        return true;

    output_file_fail(file, err);
    if (fd >= 0)
        close(fd);
    output_file_discard(file);
    return false;
}

bool output_file_check(const char *path, error *err)
{
    char folder[PATH_MAX];
    name_folder_of(path, folder);
    struct stat old;
    const bool exists = stat(path, &old) == 0;
    if (exists && S_ISDIR(old.st_mode))
        errno = EISDIR;
    else if (strcmp(path, "-") == 0 ||
             ((exists || errno == ENOENT) && access(exists ? path : folder, W_OK) == 0))
        return true;
    return output_file_fail(&(output_file){.name = path}, err);
}

static bool sync_folder_of(const char *path)
{
    char folder[PATH_MAX];
    name_folder_of(path, folder);
    const int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return false;
    const bool synced = fsync(fd) == 0 || errno == EINVAL; /* not every file system can */
    close(fd);
    return synced;
}

static bool close_and_rename(output_file *file);

/* Durable, since whoever syncs the temporary's file system would miss the copy. */
static bool copy_to_target(const output_file *file)
{
    const int source = open(file->temporary, O_RDONLY | O_CLOEXEC);
    if (source < 0)
        return false;
    output_file copy = {.durable = true};
    const int fd = open_descriptor(&copy, file->target, NULL);
    copy.stream = fd >= 0 ? fdopen(fd, "w") : NULL;
    ssize_t sent = copy.stream ? 1 : -1;
    while (sent > 0)
        sent = sendfile(fd, source, NULL, 1 << 30);
    const bool has_stream = copy.stream != NULL, copied = sent == 0 && close_and_rename(&copy);

    const int cause = errno;
    if (fd >= 0 && !has_stream)
        close(fd);
    close(source);
    output_file_discard(&copy);
    errno = cause;
    return copied;
}

static bool move_to_target(const output_file *file)
{
    return rename(file->temporary, file->target) == 0 ||
           (errno == EXDEV && copy_to_target(file) && unlink(file->temporary) == 0);
}

static bool close_and_rename(output_file *file)
{
    const bool sync = file->durable && file->temporary;
    if (fflush(file->stream) != 0 || ferror(file->stream) ||
        (sync && fsync(fileno(file->stream)) != 0))
        return false;

    FILE *stream = file->stream;
    file->stream = NULL;
    if (fclose(stream) != 0 || (file->temporary && !move_to_target(file)))
        return false;
    forget_temporary(file);
    return !sync || sync_folder_of(file->target);
}

bool output_file_commit(output_file *file, error *err)
{
    const bool committed = close_and_rename(file) || output_file_fail(file, err);
    output_file_discard(file);
    return committed;
}

void output_file_discard(output_file *file)
{
    if (file->stream)
        fclose(file->stream);
    if (file->temporary) {
        unlink(file->temporary);
        forget_temporary(file);
    }
    free(file->target);
    file->stream = NULL;
    file->target = NULL;
}
