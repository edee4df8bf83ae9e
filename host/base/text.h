/* Names, and other people's text. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/error.h"

#include <string.h>

/* Whether two names are the same, ignoring letter case and taking `_` for `-`. */
bool name_equals(const char *a, const char *b);

static inline bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}
bool ends_with(const char *text, const char *end);

/* Returns the length of the UTF-8 byte order mark that starts `text`, or 0 if none does. */
size_t byte_order_mark_length(const char *text);

/* Finds the name nearest to a mistyped one: offer each candidate, then ask for the hint. */
typedef struct suggestion {
    const char *typed;
    const char *best;
    int distance;
    char hint[96];
} suggestion;

void suggestion_offer(suggestion *s, const char *candidate);
/* "; did you mean 'x'?", or `otherwise` if nothing came close. */
const char *suggestion_hint(suggestion *s, const char *otherwise);

/* The length of the UTF-8 character at `text`, or 0 if it is not a valid one. */
int utf8_length(const char *text);
/* Whether the character at `text` is one that a terminal would obey rather than show. */
bool utf8_is_control(const char *text);

/* Writes text for a terminal or log, with control characters and stray bytes as \xNN. */
void text_put_printable(FILE *out, const char *text);

/* The same for a formatted line, which it ends. */
PRINTF_LIKE(2) void text_print(FILE *out, const char *format, ...);

/* Appends to the string in `buffer`, as much as fits. */
PRINTF_LIKE(3) void text_append(char *buffer, size_t size, const char *format, ...);

#endif
