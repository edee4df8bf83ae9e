#include "batch/hash.h"

#include <isa-l/crc64.h>
#include <stdio.h>
#include <string.h>

uint64_t hash_add(uint64_t hash, const void *data, size_t size)
{
    return size ? crc64_ecma_refl(hash, data, size) : hash;
}

uint64_t hash_add_line(uint64_t hash, const char *text)
{
    return hash_add(hash_add(hash, text, strlen(text)), "\n", 1);
}

static uint64_t add_number_and_time(uint64_t hash, uintmax_t number, struct timespec time)
{
    char text[80];
    snprintf(text, sizeof text, "%ju %jd.%09ld", number, (intmax_t)time.tv_sec, time.tv_nsec);
    return hash_add_line(hash, text);
}

uint64_t hash_add_status(uint64_t hash, const struct stat *status)
{
    return add_number_and_time(hash, (uintmax_t)status->st_size, status->st_mtim);
}

/* The device is left out, because its number differs between machines. */
uint64_t hash_add_identity(uint64_t hash, const struct stat *status)
{
    hash = hash_add_status(hash, status);
    return add_number_and_time(hash, status->st_ino, status->st_ctim);
}
