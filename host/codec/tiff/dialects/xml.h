/* A tree of XML elements, parsed by expat. Names lose their namespace prefixes. */
#ifndef CODEC_TIFF_DIALECTS_XML_H
#define CODEC_TIFF_DIALECTS_XML_H

#include "base/arena.h"

enum { XML_MAX_TEXT = 255 };

typedef struct xml_element {
    struct xml_element *parent, *first_child, *last_child, *next;
    const char *text; /* of an element without children, trimmed and cut at XML_MAX_TEXT; or "" */
    char strings[];   /* the name, then each attribute's name and value, then an empty name */
} xml_element;

typedef struct xml_options {
    const char *encoding; /* overrides the one declared; or NULL */
    bool root_only;       /* stops after the root's attributes */
} xml_options;

/* Fails with IMF_ERR_READ if the text is not well formed. `root` then has what came before the
 * fault, or is NULL. */
bool xml_parse(const char *text, xml_options options, arena *memory, const xml_element **root,
               error *err);

/* The following take NULL for the element, and give NULL for what is not there. */
const char *xml_attribute(const xml_element *element, const char *name);
const xml_element *xml_child(const xml_element *element, const char *name);
/* The next sibling of the same name. */
const xml_element *xml_next(const xml_element *element);

#endif
