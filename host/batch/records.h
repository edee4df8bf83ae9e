/* The format of a file of resume records, which docs/batches.md describes. Every release must read
 * all earlier versions of it; old_records.h has the rest of version 1. */
#ifndef BATCH_RECORDS_H
#define BATCH_RECORDS_H

#include "base/paths.h"
#include "image/info.h"

enum { RECORDS_VERSION = 2 };

/* The names of a record's fields. The input comes first. */
#define FIELD_INPUT       "input"  /* its path as given */
#define FIELD_READ        "read"   /* another file that was read for this input alone */
#define FIELD_WROTE       "wrote"  /* an output, by its path within the output folder */
#define FIELD_TABLE       "table"  /* the input's rows of --table */
#define FIELD_SHOWN_TABLE "shown"  /* the same, as they are written for a terminal */
#define FIELD_STEP_TABLE  "table-" /* and a step's number: its rows, for a saved table */

/* One finished input. */
typedef struct record {
    uint64_t recipe, stamp; /* see fingerprint.h */
    blob fields;
} record;

typedef struct record_field {
    char name[16];
    blob value;
} record_field;

/* These leave a failure to be found in the stream. */
void records_put_header(FILE *out);
void records_put(FILE *out, const record *r);
void record_put_field(FILE *out, const char *name, const void *value, size_t size);

/* Notes in the header that the outputs of all records before this offset are on the disk. */
bool records_mark_synced(int descriptor, int64_t offset);

/* Takes the first field off `rest`. False if there is none. */
bool record_next_field(blob *rest, record_field *field);

/* Finds the first field of this name. */
bool record_find_field(const record *r, const char *name, record_field *field);

bool record_field_is(const record_field *field, const char *name);
path_text record_field_path(const record_field *field);

/* Start with `in` set and the rest zero. The stream stays the caller's. */
typedef struct record_reader {
    FILE *in;
    int version;
    int64_t end, synced_end; /* of the records that can be believed, and of those that are synced */
    record record;

    char *buffer;
    size_t capacity;
} record_reader;

/* Reads the header. False if it is not that of a known version. Records written since the last
 * sync are believed only if the machine has been running ever since. */
bool record_reader_start(record_reader *reader);

/* Reads the record at the stream's position, in a file of the present version. False at the end,
 * and at any damage. */
bool record_reader_next(record_reader *reader);

/* Reads so many bytes into the reader's buffer, unless they would go past its end. */
bool record_reader_fill(record_reader *reader, int64_t size);

void record_reader_free(record_reader *reader);

#endif
