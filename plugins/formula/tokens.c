#include "tokens.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DIGITS  "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

/* A no-break space comes with text that is copied from a web page. */
static const char NO_BREAK_SPACE[] = "\xc2\xa0";

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool continues_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}

static const char *skip_blanks(const char *at)
{
    for (at += strspn(at, " \t\r\n"); starts_with(at, NO_BREAK_SPACE); at += strspn(at, " \t\r\n"))
        at += strlen(NO_BREAK_SPACE);
    return at;
}

static int symbol_length(const char *at)
{
    static const char *const pairs[] = {"<=", ">=", "==", "!=", "&&", "||", "**"};
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++)
        if (starts_with(at, pairs[i]))
            return 2;
    int length = 1;
    while (length < 4 && continues_character(at[length]))
        length++;
    return length;
}

static token token_at(const char *at)
{
    if (!*at)
        return (token){TOKEN_END, at, 0, 0};
    if (strspn(at + (*at == '.'), DIGITS) > 0) {
        char *end;
        const double number = strtod(at, &end);
        return (token){TOKEN_NUMBER, at, (int)(end - at), number};
    }
    if (strchr(LETTERS, *at))
        return (token){TOKEN_NAME, at, (int)strspn(at, LETTERS DIGITS), 0};
    return (token){TOKEN_SYMBOL, at, symbol_length(at), 0};
}

scanner scan_text(const imf_job *job, const char *text)
{
    return (scanner){.job = job, .text = text, .next = token_at(skip_blanks(text))};
}

token take_token(scanner *s)
{
    const token taken = s->next;
    if (taken.kind != TOKEN_END)
        s->next = token_at(skip_blanks(taken.start + taken.length));
    if (isinf(taken.number))
        report_mistake(s, taken, "the number is too large");
    return taken;
}

bool token_is(token t, const char *text)
{
    return strlen(text) == (size_t)t.length && strncasecmp(t.start, text, t.length) == 0;
}

bool take_symbol(scanner *s, const char *symbol)
{
    if (!token_is(s->next, symbol))
        return false;
    take_token(s);
    return true;
}

void report_mistake(scanner *s, token place, const char *format, ...)
{
    enum { CONTEXT = 32 };
    if (s->has_failed)
        return;
    char cause[320];
    va_list values;
    va_start(values, format);
    vsnprintf(cause, sizeof cause, format, values);
    va_end(values);

    const char *at = place.start;
    int before = at - s->text < CONTEXT ? (int)(at - s->text) : CONTEXT;
    int after = (int)strnlen(at, CONTEXT), character = 1;
    while (before > 0 && continues_character(at[-before]))
        before--;
    while (after > 0 && continues_character(at[after]))
        after--;
    for (const char *byte = s->text; byte < at; byte++)
        character += !continues_character(*byte);
    imf_fail(s->job, IMF_ERR_USAGE, "value, character %d, '%s%.*s[here]%.*s%s': %s", character,
             at - before > s->text ? "..." : "", before, at - before, after, at,
             at[after] ? "..." : "", cause);
    s->has_failed = true;
    s->next = token_at("");
}
