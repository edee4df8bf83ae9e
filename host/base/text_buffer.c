#include "base/text_buffer.h"

#include <stdlib.h>
#include <string.h>

static ssize_t append(void *buffer, const char *text, size_t size)
{
    text_buffer *b = buffer;
    if (size >= b->capacity - b->size) {
        const size_t capacity = 2 * b->size + size + 1;
        char *grown = realloc(b->text, capacity);
        if (!grown)
            return 0;
        b->text = grown;
        b->capacity = capacity;
    }
    memcpy(b->text + b->size, text, size);
    b->size += size;
    b->text[b->size] = '\0';
    return (ssize_t)size;
}

bool text_buffer_open(text_buffer *b, error *err)
{
    *b = (text_buffer){.text = calloc(1, 1), .capacity = 1};
    b->out = b->text ? fopencookie(b, "w", (cookie_io_functions_t){.write = append}) : NULL;
    if (!b->out) {
        free(b->text);
        *b = (text_buffer){0};
        return fail_memory(err);
    }
    return true;
}

bool text_buffer_close(text_buffer *b, error *err)
{
    if (!b->out)
        return true;
    const bool written = !ferror(b->out), closed = fclose(b->out) == 0;
    b->out = NULL;
    if (!written || !closed)
        return fail_memory(err);
    return true;
}
