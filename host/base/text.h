/* Names, numbers and other people's text. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/error.h"

/* Whether two names are the same, ignoring letter case and taking `_` for `-`. */
bool name_equals(const char *a, const char *b);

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

/* Parses the whole of `text` as a decimal number, or as inf or nan. */
bool number_parse(const char *text, double *value);

/* The fewest digits that read back exactly; NaN, Infinity and -Infinity as ImageJ spells them. */
typedef struct number_text {
    char text[32];
} number_text;

number_text number_format(double value);
number_text number_format_float(float value);

/* "1.5 GiB" */
number_text bytes_format(uint64_t bytes);

/* The length of the UTF-8 character at `text`, or 0 if it is not a valid one. */
int utf8_length(const char *text);

/* Writes text for a terminal or log, with control characters and stray bytes as \xNN. */
void text_put_printable(FILE *out, const char *text);

/* The same for a formatted line, which it ends. */
PRINTF_LIKE(2) void text_print(FILE *out, const char *format, ...);

/* Appends to the string in `buffer`, as much as fits. */
PRINTF_LIKE(3) void text_append(char *buffer, size_t size, const char *format, ...);

#endif
