#include "check/inexact_calls.h"

#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each also has a form for floats, which ends in f. kernel.h replaces those of the first list. */
static const char *const REPLACED[] = {"exp", "log", "pow", "sin", "cos", "atan2", NULL};
static const char *const OTHERS[] = {
    "exp2",   "exp10", "expm1", "log2",     "log10",  "log1p",   "tan",   "asin",
    "acos",   "atan",  "sinh",  "cosh",     "tanh",   "asinh",   "acosh", "atanh",
    "sincos", "sinpi", "cospi", "sincospi", "cbrt",   "rcbrt",   "hypot", "rhypot",
    "rsqrt",  "erf",   "erfc",  "lgamma",   "tgamma", "fdivide", NULL};

static bool is_among(const char *function, const char *const *names)
{
    for (; *names; names++) {
        const size_t length = strlen(*names);
        if (strncmp(function, *names, length) == 0 &&
            (!function[length] || strcmp(function + length, "f") == 0))
            return true;
    }
    return false;
}

/* CUDA's faster forms begin with two underscores. */
static bool is_inexact(const char *function)
{
    function += starts_with(function, "__") ? 2 : 0;
    return is_among(function, REPLACED) || is_among(function, OTHERS);
}

static bool is_word_character(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

/* The end of the comment, literal, word or single character at `at`. */
static const char *token_end(const char *at)
{
    if (at[0] == '/' && at[1] == '/')
        return at + strcspn(at, "\n");
    if (at[0] == '/' && at[1] == '*') {
        const char *close = strstr(at + 2, "*/");
        return close ? close + 2 : at + strlen(at);
    }
    const char *end = at + 1;
    if (*at == '"' || *at == '\'') {
        while (*end && *end != *at && *end != '\n')
            end += end[0] == '\\' && end[1] ? 2 : 1;
        return end + (*end == *at);
    }
    while (is_word_character(*at) && is_word_character(*end))
        end++;
    return end;
}

/* imgfilter-embed marks where each piece came from: #line 12 "kernels.c" */
static void follow_line_mark(const char *at, inexact_call *place)
{
    static const char mark[] = "#line ";
    if (strncmp(at, mark, strlen(mark)) != 0)
        return;
    char *rest;
    place->line = (int)strtol(at + strlen(mark), &rest, 10) - 1;
    rest += strspn(rest, " \"");
    snprintf(place->file, sizeof place->file, "%.*s", (int)strcspn(rest, "\"\n"), rest);
}

bool find_inexact_call(const char *source, inexact_call *found)
{
    *found = (inexact_call){.file = "the source", .line = 1};
    for (const char *at = source, *end; *at; at = end) {
        end = token_end(at);
        follow_line_mark(at, found);
        if (is_word_character(*at) && end[strspn(end, " ")] == '(') {
            snprintf(found->function, sizeof found->function, "%.*s", (int)(end - at), at);
            found->has_replacement = is_among(found->function, REPLACED);
            if (is_inexact(found->function))
                return true;
        }
        for (; at < end; at++)
            found->line += *at == '\n';
    }
    return false;
}
