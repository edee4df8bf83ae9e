#include "base/output_file.h"

#include "base/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

enum { MAX_LINKS = 40 };

static int folder_length(const char *path)
{
    return (int)(path_leaf(path) - path);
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
    char beside[PATH_MAX + 16];
    snprintf(beside, sizeof beside, "%.*s.imgfilter-", folder_length(file->target), file->target);
    return temporary_create(&file->temporary, prefix ? prefix : beside);
}

static int open_descriptor(output_file *file, const char *path, const char *temporary_prefix)
{
    if (path_is_dash(path))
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
    return fail(err, error_status_from_errno(IMF_ERR_WRITE), "%s: cannot write: %s", file->name,
                errno == ENOENT ? "its folder does not exist" : strerror(errno));
}

bool output_file_open(output_file *file, const char *path, const output_options *options,
                      error *err)
{
    *file = (output_file){.name = path_is_dash(path) ? "standard output" : path,
                          .durable = options && options->durable};
    const int fd = open_descriptor(file, path, options ? options->temporary_prefix : NULL);
    file->stream = fd >= 0 ? fdopen(fd, file->target ? "w+" : "w") : NULL;
    if (file->stream)
        return true;

    if (fd >= 0 && errno == EINVAL) /* it is not open for writing */
        errno = EBADF;
    output_file_fail(file, err);
    if (fd >= 0)
        close(fd);
    output_file_discard(file);
    return false;
}

bool output_file_check(const char *path, error *err)
{
    const path_text folder = path_folder(path);
    struct stat old;
    const bool exists = stat(path, &old) == 0;
    if (exists && S_ISDIR(old.st_mode))
        errno = EISDIR;
    else if (path_is_dash(path) ||
             ((exists || errno == ENOENT) && access(exists ? path : folder.text, W_OK) == 0))
        return true;
    return output_file_fail(&(output_file){.name = path}, err);
}

static bool sync_folder_of(const char *path)
{
    const int fd = open(path_folder(path).text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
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
    const int source = open(file->temporary.name, O_RDONLY | O_CLOEXEC);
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
    const char *name = file->temporary.name;
    return rename(name, file->target) == 0 ||
           (errno == EXDEV && copy_to_target(file) && unlink(name) == 0);
}

static bool close_and_rename(output_file *file)
{
    const bool sync = file->durable && file->target;
    if (fflush(file->stream) != 0 || ferror(file->stream) ||
        (sync && fsync(fileno(file->stream)) != 0))
        return false;

    FILE *stream = file->stream;
    file->stream = NULL;
    if (fclose(stream) != 0 || (file->target && !move_to_target(file)))
        return false;
    temporary_forget(&file->temporary);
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
    temporary_remove(&file->temporary);
    free(file->target);
    file->stream = NULL;
    file->target = NULL;
}
