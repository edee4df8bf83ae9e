#include "cli/commands.h"

#include "base/text.h"
#include "check/check.h"

#include <inttypes.h>

enum { MAX_FILTERS = 4096, DEFAULT_TIMEOUT_SECONDS = 60 };

typedef struct reporter {
    invocation *invocation;
    json json; /* its object is begun with the first verdict */
} reporter;

static const char *status_of(const verdict *v)
{
    return verdict_has_findings(v) ? "failed" : v->cases ? "passed" : "untried";
}

static void put_finding(fault kind, const finding *f)
{
    text_print(stdout, "  %s: %s", fault_name(kind), f->message);
    char place[512] = "";
    if (*f->situation.kernel)
        text_append(place, sizeof place, ", kernel %s", f->situation.kernel);
    if (f->has_pixel)
        text_append(place, sizeof place, ", pixel (%" PRId64 ", %" PRId64 ") of plane %" PRId64,
                    f->pixel.x, f->pixel.y, f->pixel.plane);
    const char *const circumstances[] = {f->situation.image, f->situation.params,
                                         f->situation.rung};
    for (size_t i = 0; i < COUNT_OF(circumstances); i++)
        if (*circumstances[i])
            text_append(place, sizeof place, "; %s", circumstances[i]);
    if (*place)
        text_print(stdout, "    %s", place + 2);
}

static void put_text(const verdict *v)
{
    char detail[512] = "";
    for (int i = 0; i < v->rung_count; i++)
        text_append(detail, sizeof detail, "%s%s", i ? ", " : " on ", v->rungs[i]);
    if (v->shrunk)
        text_append(detail, sizeof detail, "; %d of them on smaller images", v->shrunk);
    if (v->refused)
        text_append(detail, sizeof detail, "; it refused %d more", v->refused);
    text_print(stdout, "%s: %s; %d case%s%s", v->filter->abi.name, status_of(v), v->cases,
               v->cases == 1 ? "" : "s", detail);
    for (fault kind = 0; kind < FAULT_KINDS; kind++)
        if (*v->findings[kind].message)
            put_finding(kind, &v->findings[kind]);
    for (int i = 0; i < v->untried_count; i++)
        text_print(stdout, "  not tried: %s: %s", v->untried[i].what, v->untried[i].why);
}

static const char *or_null(const char *text)
{
    return *text ? text : NULL;
}

static void put_finding_json(fault kind, const finding *f, json *j)
{
    json_begin_object(j, NULL);
    json_string(j, "kind", fault_name(kind));
    json_string(j, "message", f->message);
    json_string(j, "kernel", or_null(f->situation.kernel));
    if (f->has_pixel) {
        json_begin_object(j, "pixel");
        json_number(j, "x", (double)f->pixel.x);
        json_number(j, "y", (double)f->pixel.y);
        json_number(j, "plane", (double)f->pixel.plane);
        json_end_object(j);
    } else {
        json_string(j, "pixel", NULL);
    }
    json_string(j, "image", or_null(f->situation.image));
    json_string(j, "params", f->situation.params);
    json_string(j, "rung", or_null(f->situation.rung));
    json_end_object(j);
}

static void put_json(const verdict *v, json *j)
{
    json_begin_object(j, NULL);
    json_string(j, "name", v->filter->abi.name);
    json_string(j, "plugin", v->filter->plugin->path);
    json_string(j, "status", status_of(v));
    json_number(j, "cases", v->cases);
    json_number(j, "shrunk", v->shrunk);
    json_number(j, "refused", v->refused);
    json_begin_array(j, "rungs");
    for (int i = 0; i < v->rung_count; i++)
        json_string(j, NULL, v->rungs[i]);
    json_end_array(j);

    json_begin_array(j, "findings");
    for (fault kind = 0; kind < FAULT_KINDS; kind++)
        if (*v->findings[kind].message)
            put_finding_json(kind, &v->findings[kind], j);
    json_end_array(j);

    json_begin_array(j, "untried");
    for (int i = 0; i < v->untried_count; i++) {
        json_begin_object(j, NULL);
        json_string(j, "what", v->untried[i].what);
        json_string(j, "why", v->untried[i].why);
        json_end_object(j);
    }
    json_end_array(j);
    json_end_object(j);
}

static void put_verdict(void *state, const verdict *v)
{
    reporter *r = state;
    const options *o = &r->invocation->options;
    if (verdict_has_findings(v))
        r->invocation->exit_status = 1;
    if (o->json && r->json.depth == 0) {
        json_begin_object(&r->json, NULL);
        json_begin_array(&r->json, "filters");
    }
    if (o->json)
        put_json(v, &r->json);
    else if (!o->quiet || verdict_has_findings(v))
        put_text(v);
}

static bool add_filters(registry *r, const char *word, const filter **list, int *count, error *err)
{
    int found;
    const filter *first = registry_find_all(r, word, &found, err);
    if (!first)
        return false;
    for (int i = 0; i < found; i++) {
        if (*count == MAX_FILTERS)
            return fail(err, IMF_ERR_USAGE, "at most %d filters are checked at once", MAX_FILTERS);
        list[(*count)++] = first + i;
    }
    return true;
}

bool command_check(invocation *inv, error *err)
{
    const options *o = &inv->options;
    if (o->word_count == 0)
        return invocation_fail_usage(inv, "name a filter, or a plugin's folder or .so file", err);
    if (!invocation_open_plugins(inv, err))
        return false;
    const filter *filters[MAX_FILTERS];
    int count = 0;
    for (int i = 0; i < o->word_count; i++)
        if (!add_filters(inv->plugins, o->words[i], filters, &count, err))
            return false;

    const check_options how = {o->devices, o->threads,
                               o->timeout_seconds ? o->timeout_seconds : DEFAULT_TIMEOUT_SECONDS,
                               o->verbose};
    reporter r = {inv, {.out = stdout}};
    const bool ok = check_filters(filters, count, &how, put_verdict, &r, err);
    if (r.json.depth) {
        json_end_array(&r.json);
        json_end_object(&r.json);
    }
    return ok;
}
