#include "codec/input_file.h"

#include "base/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail_errno(error *err)
{
    if (errno == EISDIR)
        return fail_read(err, "it is a folder, not a file");
    return fail_read(err, "cannot read: %s", strerror(errno));
}

/* Stops short only at the end of the file. A negative offset is the current position. */
static ssize_t read_fully(int descriptor, int64_t offset, uint8_t *into, size_t size)
{
    size_t done = 0;
    while (done < size) {
        const ssize_t count = offset < 0
                                  ? read(descriptor, into + done, size - done)
                                  : pread(descriptor, into + done, size - done, offset + done);
        if (count == 0)
            break;
        if (count > 0)
            done += count;
        else if (errno != EINTR)
            return -1;
    }
    return (ssize_t)done;
}

static bool write_fully(int descriptor, const uint8_t *from, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t count = write(descriptor, from + done, size - done);
        if (count >= 0)
            done += count;
        else if (errno != EINTR)
            return false;
    }
    return true;
}

static int open_path(const char *path)
{
    return path_is_dash(path) ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                              : open(path, O_RDONLY | O_CLOEXEC);
}

static bool load(int descriptor, size_t limit, char **text, size_t *size, error *err)
{
    for (size_t capacity = 1 << 14;; capacity *= 2) {
        char *grown = realloc(*text, capacity + 1);
        if (!grown)
            return fail_memory(err);
        *text = grown;
        const ssize_t count =
            read_fully(descriptor, -1, (uint8_t *)grown + *size, capacity - *size);
        if (count < 0)
            return fail_errno(err);
        *size += count;
        grown[*size] = '\0';
        if (*size < capacity || *size > limit)
            return true;
    }
}

char *input_file_load(const char *path, size_t limit, size_t *size, error *err)
{
    char *text = NULL;
    *size = 0;
    const int descriptor = open_path(path);
    if (descriptor < 0) {
        fail_errno(err);
        return NULL;
    }
    const bool loaded = load(descriptor, limit, &text, size, err);
    close(descriptor);
    if (loaded)
        return text;
    free(text);
    return NULL;
}

bool input_file_open(input_file *file, const char *path, error *err)
{
    *file = (input_file){.path = path, .descriptor = open_path(path)};
    if (file->descriptor < 0)
        return fail_errno(err);
    const ssize_t count = read_fully(file->descriptor, -1, file->head, sizeof file->head);
    if (count < 0)
        return fail_errno(err);
    file->head_size = count;
    return true;
}

static bool fail_to_spool(const char *folder, error *err)
{
    return fail_read(err,
                     "cannot keep a copy of the stream in %s: %s; set TMPDIR to another folder",
                     folder, strerror(errno));
}

static bool copy_stream(input_file *file, int copy, const char *folder, error *err)
{
    uint8_t buffer[1 << 16];
    memcpy(buffer, file->head, file->head_size);
    for (ssize_t count = (ssize_t)file->head_size; count != 0;) {
        if (!write_fully(copy, buffer, count))
            return fail_to_spool(folder, err);
        file->size += count;
        count = read_fully(file->descriptor, -1, buffer, sizeof buffer);
        if (count < 0)
            return fail_errno(err);
    }
    return true;
}

bool input_file_make_seekable(input_file *file, error *err)
{
    struct stat status;
    if (fstat(file->descriptor, &status) != 0)
        return fail_errno(err);
    if (S_ISREG(status.st_mode) && lseek(file->descriptor, 0, SEEK_CUR) == (off_t)file->head_size) {
        file->size = status.st_size;
        return true;
    }

    const char *folder = getenv("TMPDIR");
    if (!folder || !*folder)
        folder = P_tmpdir;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/imgfilter-XXXXXX", folder);
    const int copy = mkostemp(path, O_CLOEXEC);
    if (copy < 0)
        return fail_to_spool(folder, err);
    unlink(path);

    const bool copied = copy_stream(file, copy, folder, err);
    close(file->descriptor);
    file->descriptor = copy;
    return copied;
}

bool input_file_read(const input_file *file, int64_t offset, void *into, size_t size, error *err)
{
    const ssize_t count = read_fully(file->descriptor, offset, into, size);
    if (count < 0)
        return fail_errno(err);
    if ((size_t)count == size)
        return true;
    return fail_truncated(err);
}

void input_file_close(input_file *file)
{
    if (file->descriptor >= 0)
        close(file->descriptor);
    file->descriptor = -1;
}
