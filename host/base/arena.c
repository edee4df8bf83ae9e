#include "base/arena.h"

#include <stdlib.h>
#include <string.h>

/* Small items share a chunk, since planning a run makes dozens. A chunk is still small enough for
 * glibc's cache of blocks. Under AddressSanitizer none do, so that it sees every overrun. */
enum { CHUNK_BYTES = 1008 };
#ifdef __SANITIZE_ADDRESS__
static const size_t SHARED_BELOW = 0;
#else
static const size_t SHARED_BELOW = CHUNK_BYTES / 2;
#endif

struct arena_item {
    struct arena_item *next;
    max_align_t data[];
};

static void *keep(arena *a, struct arena_item *item)
{
    if (!item)
        return NULL;
    item->next = a->items;
    a->items = item;
    return item->data;
}

void *arena_alloc(arena *a, size_t count, size_t size)
{
    if (size && count > (SIZE_MAX - sizeof(struct arena_item)) / size)
        return NULL;
    const size_t bytes = count * size;
    if (bytes >= SHARED_BELOW)
        return keep(a, calloc(1, sizeof(struct arena_item) + bytes));

    const size_t taken = (bytes / _Alignof(max_align_t) + 1) * _Alignof(max_align_t);
    if (taken > a->spare_bytes) {
        char *chunk = keep(a, malloc(sizeof(struct arena_item) + CHUNK_BYTES));
        if (!chunk)
            return NULL;
        a->spare = memset(chunk, 0, CHUNK_BYTES);
        a->spare_bytes = CHUNK_BYTES;
    }
    a->spare += taken;
    a->spare_bytes -= taken;
    return a->spare - taken;
}

void *arena_copy(arena *a, const void *data, size_t size)
{
    void *copy = arena_alloc(a, size + 1, 1);
    return copy && size ? memcpy(copy, data, size) : copy;
}

char *arena_strdup(arena *a, const char *text)
{
    return arena_copy(a, text, strlen(text));
}

char *arena_printf(arena *a, const char *format, ...)
{
    char *text;
    va_list values;
    va_start(values, format);
    const int length = vasprintf(&text, format, values);
    va_end(values);
    if (length < 0)
        return NULL;

    char *copy = arena_strdup(a, text);
    free(text);
    return copy;
}

void arena_free(arena *a)
{
    while (a->items) {
        struct arena_item *next = a->items->next;
        free(a->items);
        a->items = next;
    }
    a->spare_bytes = 0;
}
