/* A stream that writes to memory. open_memstream() will not do: when it cannot grow, it drops the
 * text and tells neither ferror() nor fclose(). */
#ifndef BASE_TEXT_BUFFER_H
#define BASE_TEXT_BUFFER_H

#include "base/error.h"

/* Must stay where it is while open. */
typedef struct text_buffer {
    FILE *out;
    char *text; /* whole, with a zero after it, once closed; the caller frees it */
    size_t size, capacity;
} text_buffer;

/* Both fail only for lack of memory. A failure to open leaves the buffer zeroed, and closing such a
 * buffer does nothing. */
bool text_buffer_open(text_buffer *b, error *err);
bool text_buffer_close(text_buffer *b, error *err);

#endif
