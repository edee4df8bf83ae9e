/* The format of a file of resume records, which docs/batches.md describes. Every release must read
 * all earlier versions of it. */
#ifndef BATCH_RECORDS_H
#define BATCH_RECORDS_H

#include "base/error.h"

/* One finished input. */
typedef struct record {
    uint64_t recipe, stamp; /* see fingerprint.h */
    const char *path;
    const char *rows; /* of the table; NULL if none were asked for */
    size_t rows_size;
} record;

/* Both leave a failure to be found in the stream. */
void records_put_header(FILE *out);
void records_put(FILE *out, const record *r);

/* Notes in the header that the outputs of all records before this offset are on the disk. */
bool records_mark_synced(int descriptor, int64_t offset);

/* Start with `in` set and the rest zero. The stream stays the caller's. */
typedef struct record_reader {
    FILE *in;
    int64_t end, synced_end; /* of the records that can be believed, and of those that are synced */
    record record;

    char *buffer;
    size_t capacity;
} record_reader;

/* Reads the header. False if it is not that of a known version. Records written since the last
 * sync are believed only if the machine has been running ever since. */
bool record_reader_start(record_reader *reader);

/* Reads the record at the stream's position. False at the end, and at any damage. */
bool record_reader_next(record_reader *reader);

void record_reader_free(record_reader *reader);

#endif
