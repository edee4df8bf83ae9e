#include "cli/commands.h"

#include "base/log.h"
#include "base/paths.h"
#include "base/text.h"
#include "plugin/keywords.h"

#include <stdlib.h>

/* The order of the list, which is roughly that of a protocol. Other categories follow these. */
static const char *const CATEGORIES[] = {"Smoothing",
                                         "Sharpening and edges",
                                         "Contrast and background",
                                         "Arithmetic",
                                         "Colour and type",
                                         "Geometry",
                                         "Thresholding",
                                         "Masks",
                                         "Labels",
                                         "Measuring",
                                         "Stacks",
                                         "Volumes",
                                         "Drawing",
                                         "Branches"};

typedef struct list_entry {
    const filter *filter;
    const filter *hidden_by; /* or NULL */
    size_t category_rank, search_order;
} list_entry;

typedef struct listing {
    list_entry *entries;
    size_t count;
} listing;

/* A filter with no category is listed under its plugin's path. */
static const char *heading_of(const filter *f)
{
    return f->abi.category ? f->abi.category : f->plugin->path;
}

static size_t rank_of(const char *category)
{
    if (!category)
        return COUNT_OF(CATEGORIES) + 1;
    size_t rank = 0;
    while (rank < COUNT_OF(CATEGORIES) && strcmp(CATEGORIES[rank], category) != 0)
        rank++;
    return rank;
}

static int compare_entries(const void *first, const void *second)
{
    const list_entry *a = first, *b = second;
    if (a->category_rank != b->category_rank)
        return a->category_rank < b->category_rank ? -1 : 1;
    int order = strcmp(heading_of(a->filter), heading_of(b->filter));
    if (order == 0)
        order = strcmp(a->filter->abi.name, b->filter->abi.name);
    if (order == 0)
        order = a->search_order < b->search_order ? -1 : 1;
    return order;
}

static bool matches_every_word(const filter *f, const options *o)
{
    for (int i = 0; i < o->word_count; i++)
        if (filter_match_word(f, o->words[i]).kind == MATCH_NONE)
            return false;
    return true;
}

/* In the order of the search. */
static bool gather(const registry *r, options *o, listing *l, error *err)
{
    size_t most = 1;
    for (const plugin *p = r->plugins; p; p = p->next)
        most += (size_t)p->filter_count;
    *l = (listing){arena_alloc(&o->memory, most, sizeof(list_entry)), 0};
    if (!l->entries)
        return fail_memory(err);
    for (const plugin *p = r->plugins; p; p = p->next) {
        for (const filter *f = p->filters; f < p->filters + p->filter_count; f++) {
            if (!matches_every_word(f, o))
                continue;
            const filter *winner = registry_lookup(r, f->abi.name);
            l->entries[l->count] =
                (list_entry){f, winner == f ? NULL : winner, rank_of(f->abi.category), l->count};
            l->count++;
        }
    }
    return true;
}

static void put_entry_json(const list_entry *e, json *j)
{
    const filter *f = e->filter;
    json_begin_object(j, NULL);
    json_string(j, "name", f->abi.name);
    json_string(j, "summary", f->abi.summary);
    json_string(j, "category", f->abi.category);
    json_string(j, "plugin", f->plugin->path);
    json_string(j, "plugin_version", f->plugin->version);
    json_string(j, "hidden_by", e->hidden_by ? e->hidden_by->plugin->path : NULL);
    json_end_object(j);
}

static void put_json(const registry *r, listing *l)
{
    json j = {.out = stdout};
    json_begin_object(&j, NULL);
    json_begin_array(&j, "filters");
    for (size_t i = 0; i < l->count; i++)
        put_entry_json(&l->entries[i], &j);
    json_end_array(&j);

    qsort(l->entries, l->count, sizeof(list_entry), compare_entries);
    json_begin_array(&j, "categories");
    const char *last = "";
    for (size_t i = 0; i < l->count; i++) {
        const char *category = l->entries[i].filter->abi.category;
        if (category && strcmp(category, last) != 0) {
            json_string(&j, NULL, category);
            last = category;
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

static void put_entry(const list_entry *e, bool names_every_plugin)
{
    const filter *f = e->filter;
    char origin[PATH_MAX + 64] = "";
    if (names_every_plugin || (f->abi.category && f->plugin->is_from_user))
        text_append(origin, sizeof origin, " (%s, version %s)", f->plugin->path,
                    f->plugin->version);
    if (e->hidden_by)
        text_print(stdout, "  %-20s hidden by %s%s", f->abi.name, e->hidden_by->plugin->path,
                   origin);
    else
        text_print(stdout, "  %-20s %s%s", f->abi.name, f->abi.summary, origin);
}

static void put_text(listing *l, bool verbose)
{
    qsort(l->entries, l->count, sizeof(list_entry), compare_entries);
    for (size_t i = 0; i < l->count; i++) {
        const char *heading = heading_of(l->entries[i].filter);
        if (i == 0 || strcmp(heading, heading_of(l->entries[i - 1].filter)) != 0)
            text_print(stdout, "%s", heading);
        put_entry(&l->entries[i], verbose);
    }
}

bool command_list(invocation *inv, error *err)
{
    options *o = &inv->options;
    listing l;
    if (!invocation_open_plugins(inv, err) || !gather(inv->plugins, o, &l, err))
        return false;
    if (o->json)
        put_json(inv->plugins, &l);
    else if (l.count == 0 && o->word_count)
        log_line(LOG_NOTICE, "no filter matches; 'imgfilter list' shows them all");
    else
        put_text(&l, o->verbose);
    return true;
}
