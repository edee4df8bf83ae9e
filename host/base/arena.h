/* Small allocations that are freed together. Start from a zeroed arena; use from one thread. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include "base/error.h"

typedef struct arena {
    struct arena_item *items;
    char *spare; /* what is left of the newest chunk */
    size_t spare_bytes;
} arena;

/* Each returns NULL when memory runs out. */
void *arena_alloc(arena *a, size_t count, size_t size);    /* zeroed */
void *arena_copy(arena *a, const void *data, size_t size); /* with a zero byte after it */
char *arena_strdup(arena *a, const char *text);
PRINTF_LIKE(2) char *arena_printf(arena *a, const char *format, ...);

void arena_free(arena *a);

#endif
