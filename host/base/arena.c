#include "base/arena.h"

#include <stdlib.h>
#include <string.h>

enum { SMALL_BYTES = 1000 };

struct arena_item {
    struct arena_item *next;
    max_align_t data[];
};

void *arena_alloc(arena *a, size_t count, size_t size)
{
    if (size && count > (SIZE_MAX - sizeof(struct arena_item)) / size)
        return NULL;
    /* glibc's calloc passes by the thread's cache of small blocks, and a run makes dozens. */
    const size_t bytes = count * size;
    const bool is_small = bytes < SMALL_BYTES;
    struct arena_item *item =
        is_small ? malloc(sizeof *item + bytes) : calloc(1, sizeof *item + bytes);
    if (!item)
        return NULL;
    if (is_small)
        memset(item->data, 0, bytes);
    item->next = a->items;
    a->items = item;
    return item->data;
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
}
