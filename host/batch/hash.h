/* The hash behind resume records and the log of outputs. It is part of their formats. */
#ifndef BATCH_HASH_H
#define BATCH_HASH_H

#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

/* CRC-64/XZ, continued from `hash`; start from 0. */
uint64_t hash_add(uint64_t hash, const void *data, size_t size);

/* These add a line: of text, and of a file's size and modification time. */
uint64_t hash_add_line(uint64_t hash, const char *text);
uint64_t hash_add_status(uint64_t hash, const struct stat *status);
/* Adds the status's line, and one of the file's inode and time of change. Another file can be given
 * the same size and modification time, but not those. */
uint64_t hash_add_identity(uint64_t hash, const struct stat *status);

#endif
