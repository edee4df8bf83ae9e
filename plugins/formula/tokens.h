/* Splits a formula's text into numbers, names and symbols, and reports mistakes at their place. */
#ifndef PLUGINS_FORMULA_TOKENS_H
#define PLUGINS_FORMULA_TOKENS_H

#include <imgfilter/plugin.h>

typedef enum token_kind { TOKEN_END, TOKEN_NUMBER, TOKEN_NAME, TOKEN_SYMBOL } token_kind;

typedef struct token {
    token_kind kind;
    const char *start;
    int length;
    double number;
} token;

typedef struct scanner {
    const imf_job *job;
    const char *text;
    token next;
    bool has_failed; /* from then on the next token is always the end */
} scanner;

scanner scan_text(const imf_job *job, const char *text);

/* Returns the next token, and moves past it. */
token take_token(scanner *s);

/* Moves past the next token if it is this symbol. */
bool take_symbol(scanner *s, const char *symbol);

/* Capitals do not matter, since macros write PI and NaN. */
bool token_is(token t, const char *text);

/* Fails the job, with the text around `place`. Only the first mistake is reported. */
__attribute__((format(printf, 3, 4))) void report_mistake(scanner *s, token place,
                                                          const char *format, ...);

#endif
