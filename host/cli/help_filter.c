#include "cli/help_filter.h"

#include "base/text.h"
#include "image/info.h"
#include "plugin/params.h"

#include <string.h>

enum { PAGE_WIDTH = 80 };

static void put_wrapped(const char *text, int indent)
{
    while (*text) {
        int length = (int)strcspn(text, "\n");
        if (length > PAGE_WIDTH - indent) {
            const char *space = memrchr(text, ' ', (size_t)(PAGE_WIDTH - indent) + 1);
            length = space ? (int)(space - text) : (int)strcspn(text, " \n");
        }
        text_print(stdout, "%*s%.*s", length ? indent : 0, "", length, text);
        text += length + (text[length] != '\0');
    }
}

static void put_param(const imf_param *param)
{
    char line[2048] = "";
    text_append(line, sizeof line, "%s", param_describe(param).text);
    if (param->unit)
        text_append(line, sizeof line, ", in %s", param->unit);

    const param_text initial =
        param_is_pointer(param) ? (param_text){""} : param_format(param, param->initial);
    if (param_has_default(param))
        text_print(stdout, "  %s=%s", param->name,
                   param_is_pointer(param) ? param->initial_text : initial.text);
    else
        text_print(stdout, "  %s= (%s)", param->name,
                   param->flags & IMF_REQUIRED ? "required" : "optional");
    put_wrapped(param->help, 6);
    put_wrapped(line, 6);
}

/* Appends a space and a word, in quotes if a shell would not take it as it is. */
static void append_word(char *line, size_t size, const char *word, size_t length)
{
    const char *quote = strcspn(word, " ;|&<>()[]{}*?$`!\\\"'") < length ? "'" : "";
    text_append(line, size, " %s", quote);
    for (size_t i = 0; i < length; i++)
        text_append(line, size, word[i] == '\'' ? "'\\%c'" : "%c", word[i]);
    text_append(line, size, "%s", quote);
}

static void put_example(const imf_filter *f, const char *typed)
{
    char step[4096] = "";
    append_word(step, sizeof step, typed, strlen(typed));
    for (const char *word = f->example ? f->example : ""; *(word += strspn(word, " "));) {
        const size_t length = strcspn(word, " ");
        append_word(step, sizeof step, word, length);
        word += length;
    }
    puts("\nExample:");
    text_print(stdout, "  imgfilter run%s %s out.tif%s", step,
               f->accepts == IMF_MASK ? "mask.tif" : "in.tif",
               f->column_count ? " --table out.csv" : "");
}

void help_filter_put_text(const filter *f, const char *typed)
{
    const imf_filter *abi = &f->abi;
    text_print(stdout, "%s: %s", abi->name, abi->summary);
    if (abi->description) {
        putchar('\n');
        put_wrapped(abi->description, 0);
    }
    putchar('\n');
    text_print(stdout, "Takes: %s", filter_accepted_names(f).text);
    if (abi->imagej)
        text_print(stdout, "In ImageJ: %s", abi->imagej);

    if (abi->param_count)
        puts("\nParameters, with their defaults:");
    for (uint32_t i = 0; i < abi->param_count; i++)
        put_param(&abi->params[i]);

    if (abi->column_count)
        puts("\nTable, after File, Slice and N:");
    for (uint32_t i = 0; i < abi->column_count; i++)
        text_print(stdout, "  %-10s %s", abi->columns[i].name, abi->columns[i].help);
    put_example(abi, typed);
}

static void put_choices_json(const imf_param *param, json *j)
{
    json_begin_array(j, "choices");
    for (int i = 0; param_format(param, i).text[0]; i++)
        json_string(j, NULL, param_format(param, i).text);
    json_end_array(j);
}

static void put_param_json(const imf_param *param, json *j)
{
    json_begin_object(j, NULL);
    json_string(j, "name", param->name);
    json_string(j, "kind", param_kind_name(param));
    json_bool(j, "required", param->flags & IMF_REQUIRED);
    if (param_has_default(param) && !param_is_pointer(param))
        param_put_json(param, param->initial, "default", j);
    else
        json_string(j, "default", param_has_default(param) ? param->initial_text : NULL);
    if (param->kind == IMF_PARAM_CHOICE) {
        put_choices_json(param, j);
    } else if (param_has_range(param)) {
        json_number(j, "min", param->min);
        json_number(j, "max", param->max);
    }
    json_string(j, "values", param_describe(param).text);
    json_string(j, "unit", param->unit);
    json_string(j, "help", param->help);
    json_end_object(j);
}

void help_filter_put_json(const filter *f)
{
    const imf_filter *abi = &f->abi;
    json j = {.out = stdout};
    json_begin_object(&j, NULL);
    json_string(&j, "name", abi->name);
    json_string(&j, "summary", abi->summary);
    json_string(&j, "description", abi->description);
    json_string(&j, "example", abi->example);
    json_string(&j, "category", abi->category);
    json_string(&j, "keywords", abi->keywords);
    json_string(&j, "imagej", abi->imagej);
    json_string(&j, "plugin", f->plugin->path);
    json_string(&j, "plugin_version", f->plugin->version);

    json_begin_array(&j, "accepts");
    for (uint32_t bit = IMF_GRAY8; bit <= IMF_MASK; bit *= 2)
        if (abi->accepts & bit)
            json_string(&j, NULL, image_type_name(bit));
    json_end_array(&j);

    json_begin_array(&j, "params");
    for (uint32_t i = 0; i < abi->param_count; i++)
        put_param_json(&abi->params[i], &j);
    json_end_array(&j);

    json_begin_array(&j, "columns");
    for (uint32_t i = 0; i < abi->column_count; i++) {
        json_begin_object(&j, NULL);
        json_string(&j, "name", abi->columns[i].name);
        json_string(&j, "help", abi->columns[i].help);
        json_end_object(&j);
    }
    json_end_array(&j);
    json_end_object(&j);
}
