#include "graph/path_template.h"

#include "base/paths.h"
#include "base/text.h"
#include "base/wording.h"

typedef enum field_kind { FIELD_NONE, FIELD_NAME, FIELD_DIR, FIELD_PATH } field_kind;

typedef struct span {
    const char *start;
    int length;
} span;

typedef struct field {
    field_kind kind;
    const char *start, *end; /* with its braces */
    span old, new;
} field;

static const char NAME_FIELD[] = "{name}", DIR_FIELD[] = "{dir}", PATH_FIELD[] = "{path/";

static field field_at(const char *brace)
{
    if (starts_with(brace, NAME_FIELD))
        return (field){.kind = FIELD_NAME, .start = brace, .end = brace + strlen(NAME_FIELD)};
    if (starts_with(brace, DIR_FIELD))
        return (field){.kind = FIELD_DIR, .start = brace, .end = brace + strlen(DIR_FIELD)};
    if (!starts_with(brace, PATH_FIELD))
        return (field){0};

    const char *old = brace + strlen(PATH_FIELD), *slash = old + strcspn(old, "/}");
    if (slash == old || *slash != '/')
        return (field){0};
    const char *close = slash + 1 + strcspn(slash + 1, "/}");
    if (*close != '}')
        return (field){0};
    return (field){FIELD_PATH,
                   brace,
                   close + 1,
                   {old, (int)(slash - old)},
                   {slash + 1, (int)(close - slash - 1)}};
}

static field next_field(const char *text)
{
    for (const char *brace = strchr(text, '{'); brace; brace = strchr(brace + 1, '{'))
        if (field_at(brace).kind)
            return field_at(brace);
    return (field){0};
}

bool path_is_template(const char *path)
{
    return next_field(path).kind != FIELD_NONE;
}

bool path_template_names_file(const char *path)
{
    for (field f = next_field(path); f.kind; f = next_field(f.end))
        if (f.kind != FIELD_DIR)
            return true;
    return false;
}

/* The {path/OLD/NEW} that ends a path, if one does. */
static field last_replacement(const char *path)
{
    for (field f = next_field(path); f.kind; f = next_field(f.end))
        if (f.kind == FIELD_PATH && !*f.end)
            return f;
    return (field){0};
}

static path_text text_of(span part)
{
    path_text copy;
    snprintf(copy.text, sizeof copy.text, "%.*s", part.length, part.start);
    return copy;
}

static bool replaces_extension(const field *f)
{
    return f->kind && format_from_input_path(text_of(f->old).text) != FORMAT_NONE;
}

bool path_template_keeps_extension(const char *path)
{
    const field last = last_replacement(path);
    return last.kind && !replaces_extension(&last);
}

file_format path_template_format(const char *path)
{
    const field last = last_replacement(path);
    if (replaces_extension(&last))
        return format_from_path(text_of(last.new).text);
    return format_from_path(path);
}

bool path_template_check(const char *path, error *err)
{
    for (const char *at = path; (at = strstr(at, "{path")); at++)
        if (strchr("/}", at[strlen("{path")]) && !field_at(at).kind)
            return fail(err, IMF_ERR_USAGE,
                        "%s: write {path/OLD/NEW}, as in {path/_dapi/_gfp}; OLD and NEW are parts "
                        "of the file's name, without a /",
                        path);
    return true;
}

/* Appends the input's path, with the last OLD in its name replaced. */
static bool append_replaced(path_text *out, const char *input, const field *f, error *err)
{
    const char *found = NULL;
    for (const char *at = path_leaf(input); *at; at++)
        if (strncmp(at, f->old.start, (size_t)f->old.length) == 0)
            found = at;
    if (!found)
        return fail(err, IMF_ERR_READ,
                    "%s: its name has no '%.*s' for %.*s to replace; if it is no input, leave it "
                    "out with %s",
                    input, f->old.length, f->old.start, (int)(f->end - f->start), f->start,
                    option_wording()->sequence_files);
    text_append(out->text, sizeof out->text, "%.*s%.*s%s", (int)(found - input), input,
                f->new.length, f->new.start, found + f->old.length);
    return true;
}

static bool append_field(path_text *out, const char *input, const field *f, error *err)
{
    if (f->kind == FIELD_PATH)
        return append_replaced(out, input, f, err);
    if (f->kind == FIELD_DIR) {
        text_append(out->text, sizeof out->text, "%s", path_folder(input).text);
        return true;
    }
    const char *leaf = path_leaf(input), *dot = strrchr(leaf, '.');
    const size_t length = dot && dot > leaf ? (size_t)(dot - leaf) : strlen(leaf);
    text_append(out->text, sizeof out->text, "%.*s", (int)length, leaf);
    return true;
}

static bool fill(path_text *out, const char *path, const char *input, error *err)
{
    if (path_is_dash(input))
        return fail(err, IMF_ERR_USAGE, "%s: standard input has no name to make a path from", path);
    const char *rest = path;
    for (field f = next_field(rest); f.kind; f = next_field(rest)) {
        text_append(out->text, sizeof out->text, "%.*s", (int)(f.start - rest), rest);
        if (!append_field(out, input, &f, err))
            return false;
        rest = f.end;
    }
    text_append(out->text, sizeof out->text, "%s", rest);
    if (strlen(out->text) + 1 == sizeof out->text)
        return fail(err, IMF_ERR_USAGE, "%s: the path would be too long", path);
    return true;
}

const char *path_template_fill(const char *path, const char *input, arena *memory, error *err)
{
    if (!path_is_template(path))
        return path;
    path_text filled = {""};
    if (!fill(&filled, path, input, err))
        return NULL;
    const char *copy = arena_strdup(memory, path_is_dash(filled.text) ? "./-" : filled.text);
    if (!copy)
        (void)fail_memory(err);
    return copy;
}
