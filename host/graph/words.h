/* The words of a chain: from the command line, or split from a text. */
#ifndef GRAPH_WORDS_H
#define GRAPH_WORDS_H

#include "base/arena.h"

typedef struct chain_words {
    const char *const *words;
    int count;
    bool has_no_files; /* every word belongs to a step */
    /* For a text only: what messages call it, and the line of each word. */
    const char *file;
    const int *lines;
    const char *roi; /* the selection that the chain starts with, as --roi takes it; or NULL */
} chain_words;

/* Splits a text at blanks. A line's end is a +, unless a backslash comes before it; # at the start
 * of a word begins a comment; and quotes keep blanks. `text` has `size` bytes and then a zero. */
bool words_from_text(chain_words *out, const char *text, size_t size, const char *file,
                     arena *memory, error *err);

/* Splits a file's text as words_from_text does; "-" is standard input. */
bool words_from_file(chain_words *out, const char *path, arena *memory, error *err);

#endif
