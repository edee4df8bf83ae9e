#include "graph/spill.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

int spill_open(const char *folder)
{
    return open(folder, O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600);
}

static size_t bytes_of(const imf_buffer *planes)
{
    return (size_t)planes->stride * (size_t)planes->depth;
}

static bool transfer(int file, const imf_buffer *planes, off_t offset, bool writes)
{
    char *data = planes->data;
    for (size_t left = bytes_of(planes); left > 0;) {
        const ssize_t done =
            writes ? pwrite(file, data, left, offset) : pread(file, data, left, offset);
        if (done < 0 && errno == EINTR)
            continue;
        if (done <= 0)
            return false;
        data += done;
        offset += done;
        left -= (size_t)done;
    }
    return true;
}

static bool transfer_slice(int file, int32_t index, const slice *s, bool writes)
{
    const off_t color_bytes = (off_t)bytes_of(&s->colors);
    const off_t offset = index * (color_bytes + (off_t)bytes_of(&s->alpha));
    return transfer(file, &s->colors, offset, writes) &&
           transfer(file, &s->alpha, offset + color_bytes, writes);
}

bool spill_write(int file, int32_t index, const slice *from)
{
    return transfer_slice(file, index, from, true);
}

bool spill_read(int file, int32_t index, const slice *into, error *err)
{
    if (transfer_slice(file, index, into, false))
        return true;
    return fail(err, IMF_ERR_READ, "cannot read a slice back from its temporary file: %s",
                strerror(errno));
}
