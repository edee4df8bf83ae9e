#include "cli/commands.h"

#include "base/text.h"
#include "cli/help_filter.h"

static void put_overview(void)
{
    puts("imgfilter runs image filters on a GPU or the CPU, with the same result on either.\n");
    for (const command *c = command_table; c->name; c++)
        printf("  imgfilter %-6s %-22s %s\n", c->name, c->arguments, c->summary);
    puts("\nA CHAIN is filters and their key=value parameters, joined by a lone +:\n\n"
         "  imgfilter run kmeans k=5 in.png out.png\n"
         "  imgfilter run gaussian sigma=2 + threshold method=otsu + particles in.tif cells.csv\n\n"
         "'imgfilter help COMMAND' shows a command's options.");
}

static void put_command(const command *c)
{
    printf("imgfilter %s %s\n\n%s.\n\nOptions:\n", c->name, c->arguments, c->summary);
    for (const option *opt = option_table; opt->name; opt++) {
        if (!(opt->commands & c->bit))
            continue;
        char form[64];
        snprintf(form, sizeof form, "%s%s%s %s", opt->name, opt->alias ? ", " : "",
                 opt->alias ? opt->alias : "", opt->value ? opt->value : "");
        printf("  %-30s %s\n", form, opt->help);
    }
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
        json_string(j, "alias", opt->alias);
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

static bool help_with_filter(context *c, const char *name, error *err)
{
    const filter *f = context_open_plugins(c, err) ? registry_find(&c->plugins, name, err) : NULL;
    if (f && c->options.json)
        help_filter_put_json(f);
    else if (f)
        help_filter_put_text(f, name);
    return f != NULL;
}

bool command_help(context *c, error *err)
{
    const options *o = &c->options;
    if (o->word_count > 1)
        return context_fail_usage(c, "it takes one name", err);
    const command *asked = o->word_count ? command_find(o->words[0]) : NULL;
    if (o->word_count && !asked)
        return help_with_filter(c, o->words[0], err);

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
