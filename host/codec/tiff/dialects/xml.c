#include "codec/tiff/dialects/xml.h"

#include "base/numbers.h"

#include <expat.h>
#include <limits.h>
#include <string.h>

static const char WHITE_SPACE[] = " \t\r\n";

typedef struct tree_builder {
    XML_Parser parser;
    xml_options options;
    arena *memory;
    xml_element *root, *open;
    char text[XML_MAX_TEXT + 1];
    size_t text_size;
    bool is_complete, is_out_of_memory;
} tree_builder;

/* expat may still call a handler after this. */
static void stop(tree_builder *b, bool *reason)
{
    *reason = true;
    XML_StopParser(b->parser, XML_FALSE);
}

static void on_start(void *context, const char *name, const char **attributes)
{
    tree_builder *b = context;
    const char *colon = strrchr(name, ':');
    if (colon)
        name = colon + 1;
    size_t size = sizeof(xml_element) + strlen(name) + 2;
    for (const char **string = attributes; *string; string++)
        size += strlen(*string) + 1;
    xml_element *element = arena_alloc(b->memory, 1, size);
    if (!element) {
        stop(b, &b->is_out_of_memory);
        return;
    }
    char *end = stpcpy(element->strings, name);
    for (const char **string = attributes; *string; string++)
        end = stpcpy(end + 1, *string);
    element->text = "";

    xml_element *parent = element->parent = b->open;
    if (!parent)
        b->root = element;
    else if (parent->last_child)
        parent->last_child = parent->last_child->next = element;
    else
        parent->last_child = parent->first_child = element;
    b->open = element;
    b->text_size = 0;
    if (b->options.root_only)
        stop(b, &b->is_complete);
}

static void on_text(void *context, const char *text, int length)
{
    tree_builder *b = context;
    for (int i = 0; i < length && b->text_size < XML_MAX_TEXT; i++)
        if (b->text_size > 0 || !strchr(WHITE_SPACE, text[i]))
            b->text[b->text_size++] = text[i];
}

static void on_end(void *context, const char *name)
{
    (void)name;
    tree_builder *b = context;
    if (b->is_complete || b->is_out_of_memory)
        return;
    while (b->text_size > 0 && strchr(WHITE_SPACE, b->text[b->text_size - 1]))
        b->text_size--;
    if (b->text_size > 0 && !b->open->first_child) {
        const char *text = arena_copy(b->memory, b->text, b->text_size);
        if (text)
            b->open->text = text;
        else
            stop(b, &b->is_out_of_memory);
    }
    b->text_size = 0;
    b->open = b->open->parent;
    /* Programs that reserve room for their XML leave anything after it. */
    if (!b->open)
        stop(b, &b->is_complete);
}

bool xml_parse(const char *text, xml_options options, arena *memory, const xml_element **root,
               error *err)
{
    *root = NULL;
    tree_builder b = {XML_ParserCreate(options.encoding), options, .memory = memory};
    if (!b.parser)
        return fail_memory(err);
    XML_SetUserData(b.parser, &b);
    XML_SetElementHandler(b.parser, on_start, on_end);
    XML_SetCharacterDataHandler(b.parser, on_text);
    text += strspn(text, WHITE_SPACE);
    XML_Parse(b.parser, text, (int)smaller((int64_t)strlen(text), INT_MAX), XML_TRUE);
    const enum XML_Error cause = XML_GetErrorCode(b.parser);
    XML_ParserFree(b.parser);

    if (b.is_out_of_memory || cause == XML_ERROR_NO_MEMORY)
        return fail_memory(err);
    *root = b.root;
    if (!b.is_complete)
        return fail(err, IMF_ERR_READ, "%s", XML_ErrorString(cause));
    return true;
}

static const char *next_string(const char *string)
{
    return string + strlen(string) + 1;
}

const char *xml_attribute(const xml_element *element, const char *name)
{
    if (!element)
        return NULL;
    for (const char *at = next_string(element->strings); *at; at = next_string(next_string(at)))
        if (strcmp(at, name) == 0)
            return next_string(at);
    return NULL;
}

static const xml_element *first_named(const xml_element *element, const char *name)
{
    while (element && strcmp(element->strings, name) != 0)
        element = element->next;
    return element;
}

const xml_element *xml_child(const xml_element *element, const char *name)
{
    return element ? first_named(element->first_child, name) : NULL;
}

const xml_element *xml_next(const xml_element *element)
{
    return element ? first_named(element->next, element->strings) : NULL;
}
