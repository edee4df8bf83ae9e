#include "graph/words.h"

#include "base/text.h"
#include "codec/input_file.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_TEXT_MEBIBYTES = 1 };

/* The last two blanks, and the last two pairs of quotes, come from web pages and word processors.
 */
static const char *const BLANKS[] = {" ", "\t", "\f", "\xc2\xa0", "\xe2\x80\xaf"};
static const char *const OPENING_QUOTES[] = {"\"", "'", "\xe2\x80\x9c", "\xe2\x80\x98"};
static const char *const CLOSING_QUOTES[] = {"\"", "'", "\xe2\x80\x9d", "\xe2\x80\x99"};

typedef struct splitter {
    const char *at;
    int line;
    char *copy; /* where the next word goes */
    const char **words;
    int *lines;
    int count;
} splitter;

/* Moves past `expected` if it comes next. */
static bool take(splitter *s, const char *expected)
{
    const size_t length = strlen(expected);
    if (strncmp(s->at, expected, length) != 0)
        return false;
    s->at += length;
    return true;
}

static bool take_line_end(splitter *s)
{
    if (!take(s, "\r\n") && !take(s, "\n") && !take(s, "\r"))
        return false;
    s->line++;
    return true;
}

/* A backslash that ends a line counts as a blank, as in the shell. */
static bool take_blank(splitter *s)
{
    for (size_t i = 0; i < COUNT_OF(BLANKS); i++)
        if (take(s, BLANKS[i]))
            return true;
    splitter ahead = *s;
    if (!take(&ahead, "\\"))
        return false;
    ahead.at += strspn(ahead.at, " \t");
    if (!take_line_end(&ahead))
        return false;
    *s = ahead;
    return true;
}

/* The quote that closes the one taken; NULL if none comes next. */
static const char *take_opening_quote(splitter *s)
{
    for (size_t i = 0; i < COUNT_OF(OPENING_QUOTES); i++)
        if (take(s, OPENING_QUOTES[i]))
            return CLOSING_QUOTES[i];
    return NULL;
}

static bool at_line_end(const splitter *s)
{
    return !*s->at || *s->at == '\r' || *s->at == '\n';
}

static bool copy_word(splitter *s, error *err)
{
    while (!at_line_end(s) && !take_blank(s)) {
        const char *closing = take_opening_quote(s);
        if (!closing)
            *s->copy++ = *s->at++;
        while (closing && !take(s, closing)) {
            if (at_line_end(s))
                return fail(err, IMF_ERR_USAGE, "line %d: a quote is not closed", s->line);
            *s->copy++ = *s->at++;
        }
    }
    *s->copy++ = '\0';
    return true;
}

static void add_word(splitter *s, const char *word, int line)
{
    s->words[s->count] = word;
    s->lines[s->count++] = line;
}

static bool split(splitter *s, error *err)
{
    bool line_ended = false;
    s->at += byte_order_mark_length(s->at);
    while (*s->at) {
        if (take_line_end(s)) {
            line_ended = true;
        } else if (*s->at == '#') {
            s->at += strcspn(s->at, "\r\n");
        } else if (!take_blank(s)) {
            const char *word = s->copy;
            const int line = s->line;
            if (!copy_word(s, err))
                return false;
            const bool needs_plus = line_ended && s->count > 0 && strcmp(word, "+") != 0 &&
                                    strcmp(s->words[s->count - 1], "+") != 0;
            if (needs_plus)
                add_word(s, "+", line);
            add_word(s, word, line);
            line_ended = false;
        }
    }
    return true;
}

bool words_from_text(chain_words *out, const char *text, size_t size, const char *file,
                     arena *memory, error *err)
{
    if (size > (size_t)MAX_TEXT_MEBIBYTES << 20)
        return fail(err, IMF_ERR_USAGE, "%s: a chain is at most %d MiB of text", file,
                    MAX_TEXT_MEBIBYTES);
    if (strlen(text) != size)
        return fail(err, IMF_ERR_USAGE,
                    "%s: it is not UTF-8 text; if it is UTF-16, save it as UTF-8", file);

    /* Every word, and every + that is added, takes at least one byte of the text. */
    splitter s = {.at = text,
                  .line = 1,
                  .copy = arena_alloc(memory, size + 1, 1),
                  .words = arena_alloc(memory, size + 1, sizeof(char *)),
                  .lines = arena_alloc(memory, size + 1, sizeof(int))};
    if (!s.copy || !s.words || !s.lines)
        return fail_memory(err);
    if (!split(&s, err))
        return fail_within(err, "%s", file);
    *out = (chain_words){
        .words = s.words, .count = s.count, .has_no_files = true, .file = file, .lines = s.lines};
    return true;
}

bool words_from_file(chain_words *out, const char *path, arena *memory, error *err)
{
    size_t size;
    char *text = input_file_load(path, (size_t)MAX_TEXT_MEBIBYTES << 20, &size, err);
    if (!text)
        return fail_within(err, "%s", path);
    const bool ok = words_from_text(out, text, size, path, memory, err);
    free(text);
    return ok;
}
