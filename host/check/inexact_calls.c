#include "check/inexact_calls.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char REPLACED[] = "@(exp|log|pow|sin|cos|atan2)?(f)";
static const char OTHERS[] =
    "?(__)@(exp?(2|10|m1)|log?(2|10|1p)|pow|?(a)@(sin|cos|tan)?(h)|@(sin|cos|sincos)?(pi)|atan2|"
    "?(r)cbrt|?(r)hypot|rsqrt|erf?(c)|[lt]gamma|fdivide)?(f)";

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
            found->has_replacement = fnmatch(REPLACED, found->function, FNM_EXTMATCH) == 0;
            if (found->has_replacement || fnmatch(OTHERS, found->function, FNM_EXTMATCH) == 0)
                return true;
        }
        for (; at < end; at++)
            found->line += *at == '\n';
    }
    return false;
}
