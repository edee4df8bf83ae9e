/* A file being decoded, which any thread may read at any offset. */
#ifndef CODEC_INPUT_FILE_H
#define CODEC_INPUT_FILE_H

#include "image/info.h"

typedef struct input_file {
    const char *path;
    int descriptor; /* -1 when closed */
    int64_t size;   /* known once the file is seekable */
    uint8_t head[32];
    size_t head_size;
} input_file;

/* Reads only the head, so that an endless stream of something else can be refused. "-" is
 * standard input. `path` must outlast the file. The messages of these functions do not name it. */
bool input_file_open(input_file *file, const char *path, error *err);

/* Copies a pipe to a nameless temporary file; a stack may be larger than memory. */
bool input_file_make_seekable(input_file *file, error *err);

/* All `size` bytes, or a failure. */
bool input_file_read(const input_file *file, int64_t offset, void *into, size_t size, error *err);

void input_file_close(input_file *file);

/* A whole file, from malloc and with a zero byte after it; or, of a file longer than `limit`, more
 * than that. */
char *input_file_load(const char *path, size_t limit, size_t *size, error *err);

#define fail_read(err, ...)      fail(err, IMF_ERR_READ, __VA_ARGS__)
#define fail_truncated(err)      fail_read(err, "the file is truncated: some of its pixels are missing")
#define fail_damaged(err, cause) fail_read(err, "its pixels are damaged: %s", cause)

#endif
