#include "cli/commands.h"

#include "base/log.h"
#include "base/text.h"
#include "cli/help_filter.h"

static const char ABOUT_CHAINS[] =
    "A CHAIN is filters and their key=value parameters, joined by a lone +. 'imgfilter list'\n"
    "shows the filters, and 'imgfilter help FILTER' their parameters. A filter may also be\n"
    "the path of a plugin or of its source. To branch, 'keep as=NAME' names an image, which any\n"
    "later image parameter takes as @NAME; see also 'use', 'select' and 'save'.";

static void put_overview(void)
{
    puts("imgfilter runs image filters on a GPU or the CPU, with the same result on either.\n");
    for (const command *c = command_table; c->name; c++)
        printf("  imgfilter %-6s %-22s %s\n", c->name, c->arguments, c->summary);
    printf("\n%s\n\n", ABOUT_CHAINS);
    puts("  imgfilter run kmeans k=5 in.png out.png\n"
         "  imgfilter run gaussian sigma=2 + threshold method=otsu + particles in.tif cells.csv\n"
         "  imgfilter run keep as=raw + gaussian sigma=8 + calculate op=difference with=@raw "
         "in.tif out.tif\n\n"
         "'imgfilter help COMMAND' shows a command's options.");
}

static void put_option(const option *opt)
{
    char form[64] = "";
    if (opt->short_name)
        text_append(form, sizeof form, "%s, ", opt->short_name);
    text_append(form, sizeof form, "%s %s", opt->name, opt->value ? opt->value : "");
    printf("  %-30s %s\n", form, opt->help);
}

static void put_command(const command *c)
{
    printf("imgfilter %s%s%s\n\n%s.\n\n", c->name, *c->arguments ? " " : "", c->arguments,
           c->summary);
    if (c->bit & FOR_CHAINS)
        printf("%s\n\n", ABOUT_CHAINS);
    puts("Options:");
    for (const option *opt = option_table; opt->name; opt++)
        if (opt->commands & c->bit)
            put_option(opt);
    if (c->example)
        printf("\nExample:\n  imgfilter %s %s\n", c->name, c->example);
}

static void put_command_json(const command *c, json *j)
{
    json_begin_object(j, NULL);
    json_string(j, "name", c->name);
    json_string(j, "arguments", c->arguments);
    json_string(j, "summary", c->summary);
    json_begin_array(j, "options");
    for (const option *opt = option_table; opt->name; opt++) {
        if (!(opt->commands & c->bit))
            continue;
        json_begin_object(j, NULL);
        json_string(j, "name", opt->name);
        json_string(j, "short", opt->short_name);
        json_string(j, "value", opt->value);
        json_string(j, "help", opt->help);
        json_end_object(j);
    }
    json_end_array(j);
    json_end_object(j);
}

static void put_overview_json(json *j)
{
    json_begin_object(j, NULL);
    json_string(j, "version", IMGFILTER_VERSION);
    json_begin_array(j, "commands");
    for (const command *c = command_table; c->name; c++)
        put_command_json(c, j);
    json_end_array(j);
    json_end_object(j);
}

/* Suggests the nearest filter or command, since help takes both. */
static bool fail_unknown_name(const registry *r, const char *name, error *err)
{
    suggestion nearest = {.typed = name};
    for (const command *c = command_table; c->name; c++)
        suggestion_offer(&nearest, c->name);
    registry_offer_names(r, &nearest);
    return fail(err, IMF_ERR_USAGE, "there is no filter or command '%s'%s", name,
                suggestion_hint(&nearest, "; 'imgfilter list' shows the filters"));
}

static bool help_with_filter(invocation *inv, const char *name, error *err)
{
    if (!invocation_open_plugins(inv, err))
        return false;
    const filter *f = registry_find(inv->plugins, name, err);
    if (!f && registry_is_path(name))
        return false;
    if (!f) {
        /* A script that asks for JSON gets only the filter that it named. */
        const word_meanings meant = registry_meanings(inv->plugins, name);
        if (meant.count == 0)
            return fail_unknown_name(inv->plugins, name, err);
        if (meant.count > 1 || inv->options.json)
            return false;
        log_line(LOG_NOTICE, "for '%s', use %s", name, meant.steps);
        f = meant.first;
        name = f->abi.name;
    }
    if (inv->options.json)
        help_filter_put_json(f);
    else
        help_filter_put_text(f, name);
    return true;
}

bool command_help(invocation *inv, error *err)
{
    const options *o = &inv->options;
    if (o->word_count > 1)
        return invocation_fail_usage(inv, "name one filter or command", err);
    const command *asked = o->word_count ? command_find(o->words[0]) : NULL;
    if (o->word_count && !asked)
        return help_with_filter(inv, o->words[0], err);

    json j = {.out = stdout};
    if (asked && o->json)
        put_command_json(asked, &j);
    else if (asked)
        put_command(asked);
    else if (o->json)
        put_overview_json(&j);
    else
        put_overview();
    return true;
}
