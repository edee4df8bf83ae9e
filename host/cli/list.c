#include "cli/commands.h"

#include "base/text.h"

/* The filter that hides this one, or NULL. */
static const filter *hider_of(const registry *r, const filter *f)
{
    const filter *winner = registry_lookup(r, f->abi.name);
    return winner == f ? NULL : winner;
}

static void put_json(const registry *r)
{
    json j = {.out = stdout};
    json_begin_object(&j, NULL);
    json_begin_array(&j, "filters");
    for (const plugin *p = r->plugins; p; p = p->next) {
        for (const filter *f = p->filters; f < p->filters + p->filter_count; f++) {
            json_begin_object(&j, NULL);
            json_string(&j, "name", f->abi.name);
            json_string(&j, "summary", f->abi.summary);
            json_string(&j, "plugin", p->path);
            json_string(&j, "plugin_version", p->version);
            json_string(&j, "hidden_by", hider_of(r, f) ? hider_of(r, f)->plugin->path : NULL);
            json_end_object(&j);
        }
    }
    json_end_array(&j);

    json_begin_array(&j, "rejected");
    for (const rejected_file *file = r->rejected; file; file = file->next) {
        json_begin_object(&j, NULL);
        json_string(&j, "plugin", file->path);
        json_string(&j, "error", file->reason);
        json_end_object(&j);
    }
    json_end_array(&j);
    json_end_object(&j);
}

static void put_text(const registry *r)
{
    for (const plugin *p = r->plugins; p; p = p->next) {
        text_print(stdout, "%s (version %s)", p->path, p->version);
        for (const filter *f = p->filters; f < p->filters + p->filter_count; f++) {
            const filter *hider = hider_of(r, f);
            text_print(stdout, "  %-20s %s%s", f->abi.name, hider ? "hidden by " : "",
                       hider ? hider->plugin->path : f->abi.summary);
        }
    }
}

bool command_list(context *c, error *err)
{
    if (c->options.word_count)
        return context_fail_usage(c, "list takes no names (help describes one filter)", err);
    if (!context_open_plugins(c, err))
        return false;
    (c->options.json ? put_json : put_text)(&c->plugins);
    return true;
}
