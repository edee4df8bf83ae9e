#include "device/cuda/cubin_cache.h"

#include "base/log.h"
#include "base/output_file.h"
#include "base/user_cache.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

/* A file of the cache holds this header, the whole key and the cubin. Its name is only a checksum
 * of the key, so two keys may displace each other, but are never taken for one another. */
typedef struct entry_header {
    char format[24];
    uint64_t key_size, cubin_size, cubin_checksum;
} entry_header;

static entry_header header_for(const char *key, const cubin *code)
{
    return (entry_header){"imgfilter cubin 1\n", strlen(key), code->size,
                          crc32_z(0, (const Bytef *)code->data, code->size)};
}

static bool find_path(const char *key, path_text *path)
{
    const Bytef *bytes = (const Bytef *)key;
    return user_cache_path(path, "cubins/%08lx%08lx", crc32_z(0, bytes, strlen(key)),
                           adler32_z(1, bytes, strlen(key)));
}

static bool read_entry(FILE *file, const char *key, cubin *out)
{
    struct stat facts;
    entry_header stored;
    if (fstat(fileno(file), &facts) != 0 || fread(&stored, sizeof stored, 1, file) != 1 ||
        stored.cubin_size != (uint64_t)facts.st_size - sizeof stored - strlen(key))
        return false;
    for (const char *c = key; *c; c++)
        if (getc_unlocked(file) != (unsigned char)*c)
            return false;

    *out = (cubin){malloc(stored.cubin_size), stored.cubin_size};
    if (!out->data || fread(out->data, out->size, 1, file) != 1)
        return false;
    const entry_header expected = header_for(key, out);
    return memcmp(&stored, &expected, sizeof stored) == 0;
}

bool cubin_cache_load(const char *key, cubin *out)
{
    *out = (cubin){0};
    path_text path;
    FILE *file = find_path(key, &path) ? fopen(path.text, "re") : NULL;
    if (!file)
        return false;
    user_cache_touch(path.text);
    if (!read_entry(file, key, out)) {
        free(out->data);
        *out = (cubin){0};
    }
    fclose(file);
    return out->data != NULL;
}

static bool write_entry(const char *path, const char *key, const cubin *code, error *err)
{
    output_file file;
    if (!output_file_open(&file, path, NULL, err))
        return false;
    const entry_header header = header_for(key, code);
    fwrite(&header, sizeof header, 1, file.stream);
    fputs(key, file.stream);
    fwrite(code->data, code->size, 1, file.stream);
    return output_file_commit(&file, err);
}

void cubin_cache_store(const char *key, const cubin *code)
{
    path_text path;
    if (!find_path(key, &path))
        return;
    user_cache_prepare(path);
    error err;
    if (write_entry(path.text, key, code, &err))
        user_cache_trim(path.text);
    else
        log_line(LOG_VERBOSE, "the compiled kernels are not cached: %s", err.message);
}
