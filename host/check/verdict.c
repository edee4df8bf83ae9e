#include "check/verdict.h"

#include <string.h>

const char *fault_name(fault kind)
{
    static const char *const names[FAULT_KINDS] = {
        [FAULT_UNWRITTEN] = "unwritten",
        [FAULT_OUT_OF_BOUNDS] = "out-of-bounds",
        [FAULT_CHANGED_INPUT] = "changed-input",
        [FAULT_UNREPEATABLE] = "unrepeatable",
        [FAULT_RUNGS_DIFFER] = "rungs-differ",
        [FAULT_INEXACT] = "inexact",
        [FAULT_DEVICE_MEMORY] = "device-memory",
        [FAULT_CHANGED_STATE] = "changed-state",
        [FAULT_LAUNCH] = "launch",
        [FAULT_SOURCE] = "source",
        [FAULT_ERROR] = "error",
        [FAULT_CRASH] = "crash",
        [FAULT_HANG] = "hang",
    };
    return names[kind];
}

void verdict_find(verdict *v, fault kind, const position *pixel, const char *format, ...)
{
    finding *f = &v->findings[kind];
    if (*f->message)
        return;
    *f =
        (finding){.situation = v->now, .has_pixel = pixel, .pixel = pixel ? *pixel : (position){0}};
    va_list values;
    va_start(values, format);
    vsnprintf(f->message, sizeof f->message, format, values);
    va_end(values);
}

void verdict_add_rung(verdict *v, const char *rung)
{
    for (int i = 0; i < v->rung_count; i++)
        if (strcmp(v->rungs[i], rung) == 0)
            return;
    SET_TEXT(v->rungs[v->rung_count], rung);
    v->rung_count++;
}

void verdict_add_untried(verdict *v, const char *what, const char *why)
{
    for (int i = 0; i < v->untried_count; i++)
        if (strncmp(v->untried[i].what, what, sizeof v->untried[i].what - 1) == 0)
            return;
    if (v->untried_count == MAX_UNTRIED)
        return;
    const bool is_last = v->untried_count == MAX_UNTRIED - 1;
    SET_TEXT(v->untried[v->untried_count].what, is_last ? "more cases" : what);
    SET_TEXT(v->untried[v->untried_count].why, is_last ? "they are too many to list" : why);
    v->untried_count++;
}

bool verdict_has_findings(const verdict *v)
{
    for (int kind = 0; kind < FAULT_KINDS; kind++)
        if (*v->findings[kind].message)
            return true;
    return false;
}
