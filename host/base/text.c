#include "base/text.h"

#include "base/numbers.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_SUGGESTED = 63 };

static int fold(char c)
{
    return c == '_' ? '-' : tolower((unsigned char)c);
}

bool name_equals(const char *a, const char *b)
{
    for (; fold(*a) == fold(*b); a++, b++)
        if (!*a)
            return true;
    return false;
}

bool ends_with(const char *text, const char *end)
{
    const size_t length = strlen(text), end_length = strlen(end);
    return length >= end_length && strcmp(text + length - end_length, end) == 0;
}

size_t byte_order_mark_length(const char *text)
{
    static const char mark[] = "\xef\xbb\xbf";
    return starts_with(text, mark) ? strlen(mark) : 0;
}

/* Counts the edits from one text to the other, a swap of neighbours counting as one. */
static int edit_distance(const char *a, int a_length, const char *b, int b_length)
{
    int edits[LONGEST_SUGGESTED + 1][LONGEST_SUGGESTED + 1] = {{0}};
    for (int i = 0; i <= a_length; i++) {
        for (int j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                edits[i][j] = i + j;
                continue;
            }
            int64_t best = edits[i - 1][j - 1] + (fold(a[i - 1]) != fold(b[j - 1]));
            best = smaller(best, smaller(edits[i - 1][j], edits[i][j - 1]) + 1);
            if (i > 1 && j > 1 && fold(a[i - 1]) == fold(b[j - 2]) &&
                fold(a[i - 2]) == fold(b[j - 1]))
                best = smaller(best, edits[i - 2][j - 2] + 1);
            edits[i][j] = (int)best;
        }
    }
    return edits[a_length][b_length];
}

void suggestion_offer(suggestion *s, const char *candidate)
{
    const int typed_length = (int)strnlen(s->typed, LONGEST_SUGGESTED);
    const int length = (int)strnlen(candidate, LONGEST_SUGGESTED);
    const int distance = edit_distance(s->typed, typed_length, candidate, length);
    const bool is_part = smaller(typed_length, length) >= 3 &&
                         (strcasestr(candidate, s->typed) || strcasestr(s->typed, candidate));
    const bool is_close = is_part || distance <= (typed_length + 2) / 3;
    if (is_close && (!s->best || distance < s->distance)) {
        s->best = candidate;
        s->distance = distance;
    }
}

const char *suggestion_hint(suggestion *s, const char *otherwise)
{
    if (!s->best)
        return otherwise;
    snprintf(s->hint, sizeof s->hint, "; did you mean '%.63s'?", s->best);
    return s->hint;
}

int utf8_length(const char *text)
{
    const unsigned char *bytes = (const unsigned char *)text;
    const unsigned char lead = bytes[0];
    if (lead < 0x80)
        return 1;
    if (lead < 0xc2 || lead > 0xf4)
        return 0;

    /* The second byte's range rules out overlong forms, surrogates and what lies past U+10FFFF. */
    const int least = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    const int most = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    if (bytes[1] < least || bytes[1] > most)
        return 0;
    const int length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    for (int i = 2; i < length; i++)
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
    return length;
}

bool utf8_is_control(const char *text)
{
    const unsigned char first = (unsigned char)text[0];
    return first < 0x20 || first == 0x7f || (first == 0xc2 && (unsigned char)text[1] < 0xa0);
}

void text_put_printable(FILE *out, const char *text)
{
    while (*text) {
        const int length = utf8_length(text);
        if (length == 0 || utf8_is_control(text)) {
            fprintf(out, "\\x%02x", (unsigned char)*text);
            text++;
        } else {
            fwrite(text, 1, (size_t)length, out);
            text += length;
        }
    }
}

void text_print(FILE *out, const char *format, ...)
{
    char line[8192];
    va_list values;
    va_start(values, format);
    vsnprintf(line, sizeof line, format, values);
    va_end(values);

    flockfile(out);
    text_put_printable(out, line);
    fputc('\n', out);
    funlockfile(out);
}

void text_append(char *buffer, size_t size, const char *format, ...)
{
    const size_t used = strlen(buffer);
    va_list values;
    va_start(values, format);
    vsnprintf(buffer + used, size - used, format, values);
    va_end(values);
}
