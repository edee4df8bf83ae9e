#include "base/output_file.h"

#include "base/paths.h"
#include "base/permissions.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_LINKS = 40, SNIFFED_BYTES = 4096 };

/* Unlike realpath(), this also follows a link to a file that does not exist yet. */
static char *follow_links(const char *path)
{
    char *current = strdup(path);
    for (int hops = 0; current && hops < MAX_LINKS; hops++) {
        char link[PATH_MAX], *next;
        const int length = (int)readlink(current, link, sizeof link);
        if (length <= 0)
            break;
        const int folder_length = link[0] == '/' ? 0 : (int)(path_leaf(current) - current);
        if (asprintf(&next, "%.*s%.*s", folder_length, current, length, link) < 0)
            next = NULL;
        free(current);
        current = next;
    }
    return current;
}

/* Every image format has a zero byte near its start, whether or not imgfilter reads it. So has
 * UTF-16, in which a spreadsheet may have saved a table. */
static bool holds_binary_data(const char *path)
{
    struct stat status;
    if (path_is_dash(path) || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    char head[SNIFFED_BYTES];
    const ssize_t size = read(fd, head, sizeof head);
    close(fd);
    if (size < 2)
        return false;
    const bool is_utf16 = memcmp(head, "\xff\xfe", 2) == 0 || memcmp(head, "\xfe\xff", 2) == 0;
    return !is_utf16 && memchr(head, 0, (size_t)size);
}

static bool check_replaces_text(const char *path, error *err)
{
    if (holds_binary_data(path))
        return fail(err, IMF_ERR_USAGE,
                    "%s: it is an image or other data, which a table or a report never replaces",
                    path);
    return true;
}

static int open_descriptor(output_file *file, const char *path)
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
    if (!file->target)
        return -1;
    /* A replacement is private until it has the old file's permissions. */
    const int fd = temporary_create(&file->temporary, file->target, exists ? 0600 : 0666);
    if (fd >= 0 && exists)
        permissions_copy(path, &old, fd);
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
    *file = (output_file){.name = path_is_dash(path) ? "standard output" : path};
    if (options)
        file->options = *options;
    if (file->options.is_text && !check_replaces_text(path, err))
        return false;

    const int fd = open_descriptor(file, path);
    if (fd >= 0)
        file->stream = fdopen(fd, file->target ? "w+" : "w");
    if (file->stream)
        return true;

    if (fd >= 0 && errno == EINVAL) /* standard output is not open for writing */
        errno = EBADF;
    output_file_fail(file, err);
    output_file_discard(file);
    if (fd >= 0)
        close(fd);
    return false;
}

static bool is_writable(const char *path)
{
    struct stat old;
    if (stat(path, &old) != 0)
        return errno == ENOENT && access(path_folder(path).text, W_OK) == 0;
    if (S_ISDIR(old.st_mode)) {
        errno = EISDIR;
        return false;
    }
    return access(path, W_OK) == 0;
}

bool output_file_check_text(const char *path, error *err)
{
    if (!path_is_dash(path) && !is_writable(path))
        return output_file_fail(&(output_file){.name = path}, err);
    return check_replaces_text(path, err);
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

/* A network file system may report a failed write only when a descriptor is closed. A copy is
 * closed, because an unnamed file would vanish with its last descriptor. */
static bool flush_stream(FILE *stream)
{
    if (fflush(stream) != 0 || ferror(stream))
        return false;
    const int copy = fcntl(fileno(stream), F_DUPFD_CLOEXEC, 0);
    return copy >= 0 && close(copy) == 0;
}

static bool publish(output_file *file, error *err)
{
    const output_options *options = &file->options;
    const int fd = fileno(file->stream);
    struct stat status;
    if (options->durable && fsync(fd) != 0)
        return output_file_fail(file, err);
    if (fstat(fd, &status) != 0)
        return output_file_fail(file, err);
    if (options->before_commit &&
        !options->before_commit(options->context, file->name, &status, err))
        return false;
    if (!temporary_publish(&file->temporary, fd, file->target))
        return output_file_fail(file, err);
    if (options->durable && !sync_folder_of(file->target))
        return output_file_fail(file, err);
    return true;
}

bool output_file_commit(output_file *file, error *err)
{
    bool ok = flush_stream(file->stream);
    if (!ok)
        output_file_fail(file, err);
    else if (file->target)
        ok = publish(file, err);
    output_file_discard(file);
    return ok;
}

void output_file_discard(output_file *file)
{
    temporary_remove(&file->temporary);
    if (file->stream)
        fclose(file->stream);
    free(file->target);
    file->stream = NULL;
    file->target = NULL;
}

void output_file_remove_leftover(const char *path)
{
    char *target = follow_links(path);
    if (target)
        temporary_remove_leftover(target);
    free(target);
}
