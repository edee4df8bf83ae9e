/* Finding filters by the words that users know: keywords, ImageJ's menu names, and the choices of
 * parameters. Case, spaces and punctuation are ignored, so "Fill Holes..." is fill-holes. */
#ifndef PLUGIN_KEYWORDS_H
#define PLUGIN_KEYWORDS_H

#include "plugin/plugin_file.h"

/* The best reason why a word might mean a filter; a larger one is better. */
typedef enum match_kind {
    MATCH_NONE,
    MATCH_TEXT,    /* the word is part of the filter's name, summary, category or other words */
    MATCH_CHOICE,  /* it is a choice of one of the filter's parameters */
    MATCH_KEYWORD, /* it is a keyword */
    MATCH_NAME,    /* it is the name of the filter, or of its command in ImageJ */
} match_kind;

typedef struct filter_match {
    match_kind kind;
    char step[128]; /* what to type for it: "median", "threshold method=otsu" */
} filter_match;

filter_match filter_match_word(const filter *f, const char *word);

#endif
