/* What checking a filter found. It owns no memory, so that a child process can fill it in. */
#ifndef CHECK_VERDICT_H
#define CHECK_VERDICT_H

#include "plugin/plugin_file.h"

typedef enum fault {
    FAULT_UNWRITTEN,
    FAULT_OUT_OF_BOUNDS,
    FAULT_CHANGED_INPUT,
    FAULT_UNREPEATABLE,
    FAULT_RUNGS_DIFFER,
    FAULT_INEXACT,
    FAULT_DEVICE_MEMORY,
    FAULT_CHANGED_STATE,
    FAULT_LAUNCH,
    FAULT_SOURCE,
    FAULT_ERROR,
    FAULT_CRASH,
    FAULT_HANG,
    FAULT_KINDS,
} fault;

/* "unwritten", "out-of-bounds" and so on. */
const char *fault_name(fault kind);

typedef struct position {
    int64_t x, y, plane;
} position;

/* What was running. A text that does not apply is empty. */
typedef struct situation {
    char params[256], image[96], rung[40], kernel[96];
} situation;

typedef struct finding {
    char message[1024]; /* empty if there is no finding */
    situation situation;
    bool has_pixel;
    position pixel;
} finding;

enum { MAX_RUNGS = 5, MAX_UNTRIED = 24 };

typedef struct verdict {
    const filter *filter;
    bool finished;
    situation now;

    int cases, refused; /* those that ran, and those that the filter turned down */
    int shrunk;         /* of those that ran, on a smaller image because of their cost */
    char rungs[MAX_RUNGS][40];
    int rung_count;
    finding findings[FAULT_KINDS]; /* the first of each kind */
    struct {
        char what[256], why[512];
    } untried[MAX_UNTRIED];
    int untried_count;
} verdict;

/* Records a finding in the present situation. `pixel` may be NULL. */
PRINTF_LIKE(4)
void verdict_find(verdict *v, fault kind, const position *pixel, const char *format, ...);

/* These ignore a repetition. */
void verdict_add_rung(verdict *v, const char *rung);
void verdict_add_untried(verdict *v, const char *what, const char *why);

bool verdict_has_findings(const verdict *v);

/* Copies as much as fits into an array. */
#define SET_TEXT(array, text) snprintf(array, sizeof(array), "%.*s", (int)sizeof(array) - 1, text)

#endif
