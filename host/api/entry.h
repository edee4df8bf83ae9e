/* What the public functions do on their way in and out. */
#ifndef API_ENTRY_H
#define API_ENTRY_H

#include "base/log.h"

#include <locale.h>

typedef struct entry {
    locale_t callers_locale;
    const logger *callers_log;
    error unwanted;
} entry;

/* Gives the thread our locale, and this logger unless it is NULL. Returns the error to fill in,
 * which is `err` if the caller gave one. */
error *entry_begin(entry *e, const logger *log, error *err);

/* Gives the thread back its locale, its logger and its CUDA context. */
void entry_end(const entry *e);

/* Copies a struct that begins with its size, from a caller whose header may be older or newer than
 * ours. NULL is all zero. `name` is the type's, for messages. */
bool entry_copy_struct(void *to, size_t size, const void *from, const char *name, error *err);

/* Refuses flags that are newer than this library. */
bool entry_check_flags(uint32_t flags, uint32_t known, error *err);

#endif
